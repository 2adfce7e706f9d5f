#include "worker/timing_loop.hpp"

#include <deque>
#include <thread>

#include "unit/support/support.hpp"
#include "worker/batches.hpp"

namespace ort_runner::test {
namespace {

using namespace std::chrono_literals;

// Notes each call, and how many samples had been recorded by then. Its output is its input.
struct ScriptedSession final : Session {
  explicit ScriptedSession(const SampleBuffer& buffer) : samples(buffer) {}

  std::string end_profile() override { return ""; }
  void bind(const Values&, Values&) override { calls += "bind "; }
  void collect(Values&) override { calls += "collect"; }

  void run(const Values& inputs, Values& outputs) override {
    calls += fmt::format("run{} ", samples.filled());
    seen.push_back(outputs.all()[0] = inputs.all()[0]);
    std::this_thread::sleep_for(2ms);
  }

  const SampleBuffer& samples;
  std::string calls;
  std::vector<Value> seen;
};

// One caller's session, and the engine that frees its outputs.
class ScriptedEngine final : public Engine {
 public:
  explicit ScriptedEngine(const SampleBuffer& buffer) : session(buffer) {}

  void release(Value) override { session.calls += "free "; }
  std::optional<Shape> shape_of(Value) override { return {}; }
  void copy_tensors(const std::string&, Value, std::vector<NamedTensor>&) override {}
  std::unique_ptr<Session> load(const LoadRequest&, const LoadData&) override { return {}; }

  ScriptedSession session;

 private:
  Value make_value(NamedTensor&) override { return {}; }
};

struct TimingLoop : testing::Test, ValueOwner {
  void release(Value) override {}

  // The value of data set i is i + 1.
  void run(const Batch& batch, std::size_t set_count = 1) {
    std::vector<Values> sets;
    while (sets.size() < set_count) {
      sets.push_back({*this, {}});
      sets.back().add("x", Value{sets.size()});
    }
    while (std::ssize(callers) < batch.callers) {
      ScriptedEngine& engine = engines.emplace_back(samples);
      callers.push_back(std::make_unique<CallStep>(engine, engine.session, workload));
    }
    run_batch(callers, sets, batch, samples);
  }

  ScriptedSession& script(std::size_t caller) { return engines.at(caller).session; }

  SampleBuffer samples = SampleBuffer::create();
  Workload workload{.outputs = {"y"}};
  std::deque<ScriptedEngine> engines;
  std::vector<std::unique_ptr<CallStep>> callers;
};

TEST_F(TimingLoop, RecordsEachInferenceAtOnceAndKeepsTheLastOutputs) {
  run({.warmup = 1, .iterations = 2});
  EXPECT_EQ(script(0).calls, "bind run0 bind free run1 bind free run2 collect");
  for (const int slot : {0, 1, 2}) EXPECT_GE(samples.duration_ns(slot), 2'000'000);
}

TEST_F(TimingLoop, ADurationSparesTheWarmupAndOneSample) {
  run({.warmup = 3, .iterations = 100, .duration_s = 0.001});
  EXPECT_EQ(samples.filled(), 4);
}

TEST_F(TimingLoop, AnOverrunEndsTheBatch) {
  EXPECT_THAT(error_of([&] { run({.iterations = 5, .timeout_s = 0.001}); }),
              HasSubstr("--iteration-timeout"));
  EXPECT_EQ(samples.filled(), 1);
}

TEST_F(TimingLoop, ABacklogGrowsFromTheScheduledStarts) {
  run({.iterations = 10, .period_s = 0.001});
  EXPECT_GE(samples.delay_ns(9), 9'000'000);
}

TEST_F(TimingLoop, CallersShareTheTurnsAndTakeEachOnce) {
  run({.warmup = 10, .iterations = 30, .callers = 4, .first_turn = 10}, 50);
  EXPECT_EQ(samples.filled(), 40);
  std::array<int, 50> taken{};
  for (std::size_t caller = 0; caller < 4; ++caller) {
    for (const Value value : script(caller).seen) ++taken.at(static_cast<std::size_t>(value) - 1);
  }
  for (std::size_t turn = 0; turn < taken.size(); ++turn) EXPECT_EQ(taken[turn], turn < 10 ? 0 : 1);
}

TEST_F(TimingLoop, ASampleKnowsItsDataSet) {
  run({.warmup = 1, .iterations = 5, .first_turn = 3, .turn_length = 2}, 3);
  const std::array<std::size_t, 6> expected{1, 2, 2, 0, 0, 1};
  for (std::size_t slot = 0; slot < expected.size(); ++slot) {
    EXPECT_EQ(samples.set(slot), expected[slot]);
    EXPECT_EQ(script(0).seen.at(slot), Value{expected[slot] + 1});
  }
}

TEST_F(TimingLoop, TheNextBatchInheritsTheBacklog) {
  Samples taken;
  const TimingRequest request{{.warmup = 0, .iterations = 70'000, .rate_hz = 1000}};
  BatchPlanner planner(request, {taken, taken});
  const Batch first = planner.next().value();
  EXPECT_EQ(first.first_due_s, 0.001);
  for (int slot = 0; slot < first.iterations; ++slot) samples.put(slot, 2'000'000, 7'000'000, 0);
  planner.collect(samples, {});
  const Batch second = planner.next().value();
  EXPECT_EQ(first.iterations + second.iterations, 70'000);
  EXPECT_NEAR(second.first_due_s, -0.008, 1e-9);
  EXPECT_EQ(samples.filled(), 0);
}

TEST_F(TimingLoop, PartsGoToTheirSampleAndAnUnfinishedSampleIsDropped) {
  Samples taken;
  std::vector<SampleParts> parts;
  const TimingRequest request{{.warmup = 0, .iterations = 20'000}};
  BatchPlanner planner(request, {taken, taken, &parts}, 3);
  EXPECT_EQ(planner.next().value().iterations, SampleBuffer::kCapacity / 4);
  samples.put_part(0, Part::kToken, 5'000'000);
  samples.put_part(1, Part::kModelOnPrompt, 4'000'000);
  samples.put_part(2, Part::kModelOnSteps, 0);
  samples.put(3, 6'000'000, 0, 7);
  samples.put_part(4, Part::kToken, 9'000'000);
  planner.collect(samples, {});
  EXPECT_THAT(taken, ElementsAre(testing::FieldsAre(6, 7, 0, 0)));
  EXPECT_THAT(parts,
              ElementsAre(testing::FieldsAre(7, ElementsAre(5), ElementsAre(4), ElementsAre(0))));
}

TEST_F(TimingLoop, TheDurationIsStretchedForTheCpuTimeThatIsWanted) {
  const auto seconds_with = [&](double share_of_a_cpu) {
    Samples taken;
    const TimingRequest request{.schedule = {.warmup = 0, .iterations = 1000, .duration_s = 1},
                                .fewest_cpu_s = 0.5};
    BatchPlanner planner(request, {taken, taken});
    while (const auto batch = planner.next()) {
      const double seconds = batch->duration_s.value();
      samples.put(0, 1'000'000, 0, 0);
      planner.collect(samples, {.measured = {seconds, seconds * share_of_a_cpu}});
    }
    return planner.cost().measured.seconds;
  };
  EXPECT_EQ(seconds_with(1), 1);
  EXPECT_EQ(seconds_with(0.25), 2);
  EXPECT_EQ(seconds_with(0), 10);
}

}  // namespace
}  // namespace ort_runner::test
