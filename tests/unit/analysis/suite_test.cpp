#include "analysis/gates/gates.hpp"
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

TEST(Baseline, OneThatFailedThereIsSkippedUnlessItIsNeeded) {
  Benchmark earlier = benchmark_at(10);
  earlier.outcome().status = Status::kFailed;
  const Benchmark later = judged_against(earlier, benchmark_at(10));
  EXPECT_FALSE(later.change);
  EXPECT_EQ(later.outcome().gates.at(0).outcome, GateOutcome::kSkipped);
  EXPECT_THAT(later.outcome().gate_failures, IsEmpty());
  Benchmark needy = benchmark_at(10);
  judge_change(needy, &earlier, {.fail_if_slower = 0.05, .needs_baseline = true});
  EXPECT_THAT(needy.outcome().gate_failures, ElementsAre(HasSubstr("did not finish in the")));
}

// Each inference takes `ms`, of which `cpu_ms` are on a CPU.
Benchmark timed_at(double ms, double cpu_ms, std::int64_t threads = 1) {
  Benchmark benchmark = benchmark_at(ms);
  Run& run = run_in(benchmark);
  run.config.effective.session_threads = threads;
  run.latency.mean_ms = ms;
  run.conditions.per_inference = {.cpu_ms = cpu_ms, .voluntary_context_switches = 0.0};
  for (ProcessResult& process : run.processes) {
    process.cpu_ms = process.p50_ms * cpu_ms / ms;
    run.latency.samples_ms.insert(run.latency.samples_ms.end(), 100, process.p50_ms);
  }
  return benchmark;
}

Benchmark busy(Benchmark benchmark) {
  benchmark.outcome().warnings.push_back({"busy_machine", ""});
  return benchmark;
}

Benchmark waiting(Benchmark benchmark) {
  run_in(benchmark).conditions.per_inference.voluntary_context_switches = 1.0;
  return benchmark;
}

TEST(Baseline, OnABusyMachineOnlyCpuTimeDecides) {
  using enum GateOutcome;
  const Benchmark quiet = timed_at(10, 10);
  const std::vector<std::tuple<const char*, Benchmark, Benchmark, GateOutcome, Retry>> expected{
      {"unchanged", quiet, busy(timed_at(30, 10)), kPassed, Retry::kNone},
      {"slower", quiet, busy(timed_at(60, 25)), kFailed, Retry::kNone},
      {"on a shared core", quiet, busy(timed_at(30, 16)), kNotSettled, Retry::kForLoad},
      {"with a new wait", quiet, busy(waiting(timed_at(30, 10))), kNotSettled, Retry::kForLoad},
      {"spinning", timed_at(5, 10, 2), busy(timed_at(40, 40, 2)), kNotSettled, Retry::kForLoad},
      {"spinning, with the same CPU time", timed_at(5, 10, 2), busy(timed_at(10, 10, 2)),
       kNotSettled, Retry::kForLoad},
      {"slower than a busy one", busy(timed_at(30, 10)), timed_at(20, 20), kFailed, Retry::kNone},
      {"as a busy one", busy(timed_at(30, 16)), timed_at(15, 15), kNotSettled, Retry::kNone}};
  for (auto [name, earlier, later, outcome, retry] : expected) {
    SCOPED_TRACE(name);
    EXPECT_EQ(judge_change(later, &earlier, {.fail_if_slower = 0.1}), retry);
    EXPECT_EQ(later.outcome().gates.at(0).outcome, outcome);
    EXPECT_NE(later.change.value().verdict, Verdict::kFaster);
    EXPECT_EQ(later.change.value().verdict == Verdict::kSlower, outcome == kFailed);
  }
}

TEST(Baseline, AMachineThatWasSlowForOneRunSettlesNothing) {
  // Now and then, its neighbour lets a call run at full speed.
  const auto in_a_slow_spell = [](double ms) {
    Benchmark benchmark = timed_at(ms * 1.6, ms * 1.6);
    for (std::size_t i = 0; i < 1000; i += 50) run_in(benchmark).latency.samples_ms[i] = ms;
    return benchmark;
  };
  const auto outcome_of = [](const Benchmark& earlier, const Benchmark& later) {
    return judged_against(earlier, later).outcome().gates.at(0).outcome;
  };
  EXPECT_EQ(outcome_of(timed_at(10, 10), in_a_slow_spell(10)), GateOutcome::kNotSettled);
  EXPECT_EQ(outcome_of(in_a_slow_spell(10), timed_at(12, 12)), GateOutcome::kNotSettled);
  EXPECT_EQ(outcome_of(in_a_slow_spell(10), timed_at(10, 10)), GateOutcome::kPassed);
  EXPECT_EQ(outcome_of(timed_at(10, 10), in_a_slow_spell(12)), GateOutcome::kFailed);
  Benchmark first = in_a_slow_spell(10);
  EXPECT_EQ(judge_change(first, nullptr, {.fail_if_slower = 0.05}), Retry::kForNoise);
}

TEST(Baseline, MovedCoresNeitherFeignNorHideASlowdown) {
  constexpr double kNear = 1e-4;
  constexpr double kFar = 4e-4;
  const auto timed = [](double ms, double distance_ms, std::optional<double> alone_ms = {}) {
    Benchmark benchmark = benchmark_at(ms);
    CoreDistance& distance = run_in(benchmark).conditions.core_distance;
    distance.round_trips_ms.assign(10, distance_ms);
    if (alone_ms) distance.one_thread_p50s_ms.assign(5, *alone_ms);
    return benchmark;
  };
  const auto outcome = [](const Benchmark& earlier, const Benchmark& later) {
    return judged_against(earlier, later).outcome().gates.at(0).outcome;
  };
  using enum GateOutcome;
  EXPECT_EQ(outcome(timed(10, kNear, 10), timed(20, kFar, 10)), kPassed);
  EXPECT_EQ(outcome(timed(20, kFar, 18), timed(10, kNear, 18)), kPassed);
  // It may have stopped using its second thread.
  EXPECT_EQ(outcome(timed(10, kNear, 18), timed(20, kFar, 18)), kNotSettled);
  EXPECT_EQ(outcome(timed(10, kNear, 18), timed(25, kFar, 23)), kFailed);
  EXPECT_EQ(outcome(timed(20, kFar, 18), timed(15, kNear, 23)), kFailed);
  // 4% more work on one thread would be 7% more time if the threads could not share it.
  EXPECT_EQ(outcome(timed(20, kFar, 18), timed(10.7, kNear, 18.7)), kNotSettled);
  // Where nothing moved, one thread excuses nothing.
  EXPECT_EQ(outcome(timed(10, kNear, 18), timed(20, kNear * 1.7, 18)), kFailed);
  const auto mixed = [&](double ms) {
    Benchmark benchmark = timed(ms, kNear, 10);
    std::fill_n(run_in(benchmark).conditions.core_distance.round_trips_ms.begin(), 4, kFar);
    return benchmark;
  };
  EXPECT_EQ(outcome(mixed(10), mixed(20)), kFailed);

  EXPECT_EQ(outcome(timed(10, kNear), timed(20, kFar)), kNotSettled);
  EXPECT_EQ(outcome(timed(20, kFar), timed(15, kNear)), kNotSettled);
  EXPECT_EQ(outcome(timed(10, kNear), timed(10, kFar)), kPassed);
  EXPECT_EQ(outcome(timed(10, kFar), timed(12, kNear)), kFailed);

  Benchmark other_setting = timed(20, kFar, 10);
  run_in(other_setting).config.asked.session.intra_op_spinning = false;
  EXPECT_EQ(outcome(timed(10, kNear, 10), other_setting), kNotSettled);
}

TEST(Baseline, ALimitThatLoadMayHaveMissedIsNotSettled) {
  const auto outcome_of = [](Benchmark benchmark, double limit_ms) {
    return limit_gates(run_in(benchmark), {.p50_ms = limit_ms}).at(0).outcome;
  };
  EXPECT_EQ(outcome_of(timed_at(30, 10), 12), GateOutcome::kFailed);
  EXPECT_EQ(outcome_of(busy(timed_at(30, 10)), 12), GateOutcome::kNotSettled);
  EXPECT_EQ(outcome_of(busy(timed_at(30, 10)), 4), GateOutcome::kFailed);
  EXPECT_EQ(outcome_of(busy(timed_at(30, 10)), 40), GateOutcome::kPassed);
}

TEST(Baseline, AsksForAnotherMeasurementWhereThatMayHelp) {
  const auto retry_of = [](const Benchmark* earlier, Benchmark later) {
    return judge_change(later, earlier, {.fail_if_slower = 0.05});
  };
  const Benchmark earlier = benchmark_at(10);
  EXPECT_EQ(retry_of(&earlier, benchmark_at(10)), Retry::kNone);
  EXPECT_EQ(retry_of(&earlier, benchmark_at(10, 0.3)), Retry::kForNoise);
  EXPECT_EQ(retry_of(&earlier, benchmark_at(12)), Retry::kToConfirm);
  EXPECT_EQ(retry_of(&earlier, benchmark_at(50)), Retry::kNone);
  EXPECT_EQ(retry_of(nullptr, benchmark_at(10)), Retry::kNone);
  EXPECT_EQ(retry_of(nullptr, benchmark_at(10, 0.1)), Retry::kForNoise);
  EXPECT_EQ(retry_of(nullptr, busy(benchmark_at(10))), Retry::kForLoad);
}

TEST(Baseline, MemoryIsComparedLikeWithLike) {
  constexpr std::uint64_t kKiB = 1024;
  const auto needing = [](std::uint64_t one_call, std::optional<std::uint64_t> all_calls) {
    Benchmark benchmark = benchmark_at(10);
    ort_runner::Memory& memory = run_in(benchmark).memory;
    memory.weights.total_bytes = std::uint64_t{0};
    memory.working_set.peak_bytes = one_call * kKiB;
    if (all_calls) memory.working_set.all_calls_peak_bytes = *all_calls * kKiB;
    return benchmark;
  };
  const auto outcome_of = [](const Benchmark& earlier, Benchmark later) {
    judge_change(later, &earlier, {.fail_if_larger = 0.1});
    return later.outcome().gates.at(0).outcome;
  };
  EXPECT_EQ(outcome_of(needing(9000, 9000), needing(9000, 18000)), GateOutcome::kFailed);
  EXPECT_EQ(outcome_of(needing(9000, {}), needing(9000, 18000)), GateOutcome::kFailed);
  EXPECT_EQ(outcome_of(needing(9000, {}), needing(9000, 9000)), GateOutcome::kPassed);
  EXPECT_EQ(outcome_of(needing(40, 40), needing(200, 200)), GateOutcome::kPassed);
  EXPECT_EQ(outcome_of(busy(needing(9000, 9000)), needing(9000, 9000)), GateOutcome::kPassed);
  EXPECT_EQ(outcome_of(benchmark_at(10), needing(9000, 9000)), GateOutcome::kNotSettled);
  Benchmark swapped = needing(9000, 9000);
  swapped.outcome().warnings.push_back({"memory_swapped", ""});
  EXPECT_EQ(outcome_of(needing(9000, 9000), swapped), GateOutcome::kNotSettled);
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
