#include "analysis/loop/loop_results.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

// A prompt of 10 after an encoder of features, and 3 new tokens.
Record record_of_generations(const std::vector<double>& paces) {
  Record record;
  record.replan([](Plan& plan) {
    plan.step = StepKind::kGeneration;
    plan.inputs.inputs.push_back({{.name = "ids", .shape = {1, 10}}});
    plan.wiring = {.stages = {{StageRole::kEncoder}, {}}, .prompt = "ids", .new_tokens = 3};
    plan.files.stages = {{"encoder"}, {"decoder"}};
  });
  ProcessRecord& process = record.processes.emplace_back();
  for (const double pace : paces) {
    process.samples.push_back({100 * pace});
    process.parts.push_back(
        {0, {50 * pace, 20 * pace, 30 * pace}, {30 * pace, 10 * pace}, {0, 40 * pace}});
  }
  return record;
}

TEST(Generation, HasEachFigureAsDefined) {
  ort_runner::Run run;
  add_generations(record_of_generations({1, 2, 1, 0.5, 1, 1}), run);
  const Generation& one = run.generation.value();
  EXPECT_EQ(one.first_token_ms.get(), 50);
  EXPECT_EQ(one.first_token_low_ms.get(), 25);
  EXPECT_EQ(one.first_token_high_ms.get(), 100);
  EXPECT_EQ(one.prefill_tokens_per_s.get(), 500);
  EXPECT_EQ(one.decode_tokens_per_s.get(), 40);
  EXPECT_EQ(one.decode_tokens_per_s_low.get(), 20);
  EXPECT_EQ(one.step_p99_ms.get(), 60);
  EXPECT_EQ(one.loop_overhead.get(), 0.25);
  EXPECT_EQ(one.depths.at(0).depth, 10);
  EXPECT_EQ(one.depths.at(1).p50_ms, 30);
  EXPECT_EQ(one.cache_check, CacheCheck::kNotChecked);
  EXPECT_EQ(run.stages.at(0).time_share.get(), 0.3);
  EXPECT_EQ(run.stages.at(1).time_share.get(), 0.5);
}

TEST(Generation, HasNoIntervalFromFive) {
  ort_runner::Run run;
  add_generations(record_of_generations({1, 2, 1, 0.5, 1}), run);
  EXPECT_EQ(run.generation.value().first_token_low_ms.reason, "an interval needs 6 generations");
}

TEST(CacheCheck, PassesOnlyWhereItCouldHaveFailed) {
  using enum CacheCheck;
  const auto outcome = [](double error, double effect, Precision precision) {
    return judge_cache({.distances = {error, effect}}, precision).outcome;
  };
  EXPECT_EQ(outcome(1e-6, 0.5, Precision::kFull), kPassed);
  EXPECT_EQ(outcome(0.01, 0.5, Precision::kFull), kFailed);
  EXPECT_EQ(outcome(0.01, 0.5, Precision::kHalf), kPassed);
  EXPECT_EQ(outcome(0, 0, Precision::kFull), kNotChecked);
  EXPECT_EQ(outcome(0.05, 0.1, Precision::kQuantised), kNotChecked);
  EXPECT_EQ(outcome(0.3, 0.8, Precision::kQuantised), kNotChecked);
  EXPECT_EQ(outcome(0.9, 0.8, Precision::kQuantised), kFailed);
  EXPECT_EQ(outcome(NAN, 0.8, Precision::kFull), kNotChecked);
}

TEST(RealTime, WeighsEachCallByTheAudioThatItMade) {
  Record record;
  record.replan([](Plan& plan) { plan.media = {.audio_output = "audio", .sample_rate = 1000}; });
  record.processes.emplace_back().samples = {{.ms = 30, .audio_samples = 20},
                                             {.ms = 70, .audio_samples = 980}};
  const RealTime time = real_time_of(record).value();
  EXPECT_EQ(time.factor.get(), 0.1);
  EXPECT_EQ(time.media_ms.get(), 500);
  EXPECT_EQ(time.max_factor.get(), 1.5);
  EXPECT_EQ(time.late_calls.get(), 1);
  record.processes[0].samples[0].audio_samples = 0;
  EXPECT_EQ(real_time_of(record).value().factor.reason, "some calls made no audio");
}

}  // namespace
}  // namespace ort_runner::test
