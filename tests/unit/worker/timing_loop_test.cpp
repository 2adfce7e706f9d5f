#include "worker/timing_loop.hpp"

#include <thread>

#include "unit/support/support.hpp"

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
  std::string end_profile() override { return ""; }
  void release_outputs() override { calls += "free "; }

  void run() override {
    calls += fmt::format("run{} ", samples_.nanoseconds().size());
    std::this_thread::sleep_for(2ms);
  }

  std::string calls;

 private:
  const SampleBuffer& samples_;
  LoadResult result_;
};

TEST(TimingLoop, RecordsEachInferenceAtOnceAndKeepsTheLastOutputs) {
  SampleBuffer samples = SampleBuffer::create();
  ScriptedSession session(samples);
  run_batch(session, {.warmup = 1, .iterations = 2}, samples);
  EXPECT_EQ(session.calls, "free run0 free run1 free run2 ");
  EXPECT_THAT(samples.nanoseconds(), testing::Each(testing::Ge(2'000'000)));
}

TEST(TimingLoop, ADurationSparesTheWarmupAndOneSample) {
  SampleBuffer samples = SampleBuffer::create();
  ScriptedSession session(samples);
  run_batch(session, {.warmup = 3, .iterations = 100, .duration_s = 0.001}, samples);
  EXPECT_EQ(samples.nanoseconds().size(), 4);
}

TEST(TimingLoop, AnOverrunEndsTheBatch) {
  SampleBuffer samples = SampleBuffer::create();
  ScriptedSession session(samples);
  EXPECT_THAT(error_of([&] { run_batch(session, {.iterations = 5, .timeout_s = 0.001}, samples); }),
              HasSubstr("--iteration-timeout"));
  EXPECT_EQ(samples.nanoseconds().size(), 1);
}

}  // namespace
}  // namespace ort_runner::test
