#include "analysis/suite/suite_result.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

// Its processes spread evenly over `spread` to either side of `ms`.
Benchmark benchmark_at(double ms, double spread = 0.01, const std::string& name = "a") {
  Run run;
  run.config.asked.limits.strict = true;
  run.input_plan.data_sets = run.input_plan.data_sets_timed = 1;
  run.latency.sample_count = 1000;
  run.latency.p50_ms = ms;
  for (int i = 0; i < 10; ++i)
    run.processes.push_back({.sample_count = 100, .p50_ms = ms * (1 + (spread * (i - 4.5) / 4.5))});
  return {.name = name, .body = run};
}

Run& run_in(Benchmark& benchmark) { return std::get<Run>(benchmark.body); }

Benchmark judged_against(const Benchmark& earlier, Benchmark later) {
  judge_change(later, &earlier, {.fail_if_slower = 0.05});
  return later;
}

TEST(Baseline, GivesAVerdictAndAStrictGate) {
  const std::vector<std::tuple<double, double, Verdict, GateOutcome>> expected{
      {10, 0.01, Verdict::kSame, GateOutcome::kPassed},
      {9, 0.01, Verdict::kFaster, GateOutcome::kPassed},
      {10.3, 0.01, Verdict::kSlower, GateOutcome::kPassed},
      {11, 0.01, Verdict::kSlower, GateOutcome::kFailed},
      {10, 0.3, Verdict::kUndecided, GateOutcome::kNotSettled}};
  for (const auto& [ms, spread, verdict, outcome] : expected) {
    const Benchmark later = judged_against(benchmark_at(10, spread), benchmark_at(ms, spread));
    const Change change = later.change.value_or(Change());
    EXPECT_NEAR(change.ratio.value_or(0), ms / 10, 1e-9);
    EXPECT_EQ(change.verdict, verdict) << ms;
    EXPECT_EQ(later.outcome().gates.at(0).outcome, outcome) << ms;
    EXPECT_EQ(later.outcome().gate_failures.empty(), outcome == GateOutcome::kPassed);
  }
}

TEST(Baseline, ARatioThatProvesNothingPassesNoGate) {
  const std::vector<std::pair<std::string, void (*)(ort_runner::Run&)>> doubts{
      {"another machine", [](ort_runner::Run& run) { run.system.cpu = std::string("slower"); }},
      {"emulator", [](ort_runner::Run& run) { run.system.emulated = true; }},
      {"toy size", [](ort_runner::Run& run) { run.outcome.warnings.push_back({"toy_size", ""}); }},
      {"inputs are not", [](ort_runner::Run& run) { run.inputs.push_back({.name = "x"}); }}};
  for (const auto& [reason, spoil] : doubts) {
    Benchmark earlier = benchmark_at(10);
    spoil(run_in(earlier));
    EXPECT_THAT(judged_against(earlier, benchmark_at(10)).outcome().gate_failures,
                ElementsAre(AllOf(HasSubstr("not settled"), HasSubstr(reason))));
  }
}

TEST(Baseline, NamesOtherWeightsButNotAnotherPath) {
  Benchmark earlier = benchmark_at(10);
  Benchmark later = earlier;
  run_in(earlier).model.file.path = "/main/a.onnx";
  run_in(earlier).model.external_data.emplace_back().content_hash = std::string("1");
  run_in(later).model.external_data.emplace_back().content_hash = std::string("2");
  EXPECT_THAT(judged_against(earlier, later).change.value_or(Change()).differences,
              ElementsAre(testing::Field(&Difference::setting, "external_data_hash")));
}

TEST(Baseline, OneThatFailedThereIsSkipped) {
  Benchmark earlier = benchmark_at(10);
  earlier.outcome().status = Status::kFailed;
  const Benchmark later = judged_against(earlier, benchmark_at(10));
  EXPECT_FALSE(later.change);
  EXPECT_EQ(later.outcome().gates.at(0).outcome, GateOutcome::kSkipped);
  EXPECT_THAT(later.outcome().gate_failures, IsEmpty());
}

TEST(Baseline, TheConclusionSaysWhatMovedAndWhatWasNotChecked) {
  const Baseline baseline{"main.json",
                          "then",
                          {benchmark_at(10, 0.01, "a"), benchmark_at(10, 0.01, "b"),
                           benchmark_at(10, 0.01, "old"), benchmark_at(10, 0.01, "unchosen")}};
  Suite suite{.benchmarks = {benchmark_at(20, 0.01, "a"), benchmark_at(10, 0.01, "b"),
                             benchmark_at(10, 0.01, "new")}};
  for (Benchmark& one : suite.benchmarks)
    judge_change(one, baseline.find(one.name), {.fail_if_slower = 0.05});
  finish_suite(suite, baseline, {"a", "b", "new", "unchosen"}, std::nullopt);
  EXPECT_EQ(suite.conclusion,
            "3 benchmarks were measured. 'a' missed a gate. 1 gate was skipped for lack of a "
            "baseline. Against the baseline, 'a' was slower, and 1 was the same.");
  EXPECT_THAT(suite.baseline.value_or(BaselineResult()).added, ElementsAre("new"));
  EXPECT_THAT(suite.baseline.value_or(BaselineResult()).gone, ElementsAre("old"));
  EXPECT_THAT(suite.outcome.gate_failures,
              ElementsAre("a: --fail-if-slower 5%: it is 100.0% slower than the baseline"));
}

}  // namespace
}  // namespace ort_runner::test
