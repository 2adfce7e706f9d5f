#include "worker/timing_loop.hpp"

#include <thread>

#include "unit/support/support.hpp"
#include "worker/batches.hpp"

namespace ort_runner::test {
namespace {

using namespace std::chrono_literals;

// Notes each call, and how many samples had been recorded by then.
class ScriptedSession final : public Session {
 public:
  explicit ScriptedSession(const SampleBuffer& samples) : samples_(samples) {}

  const LoadResult& load_result() const override { return result_; }
  void bind(std::span<NamedTensor>, const std::vector<std::string>&) override {}
  std::vector<std::optional<Shape>> output_shapes() const override { return {}; }
  std::vector<NamedTensor> copy_outputs() const override { return {}; }
  std::string end_profile() override { return ""; }
  void release_outputs() override { calls += "free "; }

  void run() override {
    calls += fmt::format("run{} ", samples_.filled());
    std::this_thread::sleep_for(2ms);
  }

  std::string calls;

 private:
  const SampleBuffer& samples_;
  LoadResult result_;
};

struct TimingLoop : testing::Test {
  void run(const Batch& batch, const BindTurn& bind_turn = nullptr) {
    while (std::ssize(callers) < batch.callers) {
      callers.push_back(std::make_unique<ScriptedSession>(samples));
    }
    run_batch(callers, batch, samples, bind_turn);
  }

  SampleBuffer samples = SampleBuffer::create();
  std::vector<std::unique_ptr<Session>> callers;
};

TEST_F(TimingLoop, RecordsEachInferenceAtOnceAndKeepsTheLastOutputs) {
  run({.warmup = 1, .iterations = 2});
  EXPECT_EQ(dynamic_cast<ScriptedSession&>(*callers[0]).calls, "free run0 free run1 free run2 ");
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
  std::array<std::atomic<int>, 50> taken{};
  run({.warmup = 10, .iterations = 30, .callers = 4, .first_turn = 10},
      [&](Session&, std::int64_t turn) { ++taken.at(turn); });
  EXPECT_EQ(samples.filled(), 40);
  for (std::size_t turn = 0; turn < taken.size(); ++turn) EXPECT_EQ(taken[turn], turn < 10 ? 0 : 1);
}

TEST_F(TimingLoop, TheNextBatchInheritsTheBacklog) {
  std::vector<double> warmup;
  std::vector<double> times;
  std::vector<double> delays;
  const TimingRequest request{{.warmup = 0, .iterations = 70'000, .rate_hz = 1000}};
  BatchPlanner planner(request, {warmup, times, delays});
  const Batch first = planner.next().value();
  EXPECT_EQ(first.first_due_s, 0.001);
  for (int slot = 0; slot < first.iterations; ++slot) samples.put(slot, 2'000'000, 7'000'000);
  planner.collect(samples, {});
  const Batch second = planner.next().value();
  EXPECT_EQ(first.iterations + second.iterations, 70'000);
  EXPECT_NEAR(second.first_due_s, -0.008, 1e-9);
  EXPECT_EQ(samples.filled(), 0);
}

}  // namespace
}  // namespace ort_runner::test
