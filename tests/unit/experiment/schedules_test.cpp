#include "analysis/comparing/comparison.hpp"
#include "analysis/run/run_result.hpp"
#include "experiment/prepare.hpp"
#include "experiment/run.hpp"
#include "experiment/tune.hpp"
#include "formats/npz_writer.hpp"
#include "platform/interrupts.hpp"
#include "result/json/result_json.hpp"
#include "unit/support/scripted_worker.hpp"

namespace ort_runner::test {
namespace {

using Call = Script::Call;

// Scripted times hold under qemu and Wine too.
void forget_emulation(std::vector<Warning>& warnings) {
  std::erase_if(warnings, [](const Warning& one) { return one.code.is("emulated"); });
}

struct Schedules : ScriptedLab {
  Schedules() { lab.other_load = 0; }

  ort_runner::Run run(const std::string& flags, std::size_t shapes = 1) {
    Plan plan = prepare(options_of("", flags).measured);
    plan.device.emulation.reset();
    forget_emulation(plan.warnings);
    if (shapes > 1) plan.inputs.further_sets.resize(shapes - 1, plan.inputs.recipes());
    for (std::size_t i = 0; shapes > 1 && i < shapes; ++i)
      plan.inputs.cycle.push_back({{"n", static_cast<std::int64_t>(i)}});
    Record record = start_record(std::move(plan));
    measure(record, lab);
    finish_repeats(record, lab);
    lab.apply_load(record.conditions);
    return run_of(record);
  }

  // A flag for data sets of the one shape that the model takes.
  std::string data_sets(std::size_t count) const {
    std::vector<NamedTensor> set;
    set.push_back(make_tiny_model().input);
    const std::string path = (folder.path() / "set.npz").string();
    write_npz(path, set);
    std::string flags;
    for (std::size_t i = 0; i < count; ++i) flags += " --inputs " + path;
    return flags;
  }

  ort_runner::Run saved(const ort_runner::Run& measured) const {
    return *read_report(
                folder.write("run.json",
                             json_text(Result{kSchemaVersion, Kind::kRun, "", {}, measured})))
                .result.run();
  }

  Comparison compared(const std::string& flags) {
    const Options options = options_of("compare", flags);
    Cases cases = compare(list_cases(options), options.comparison, lab).cases;
    for (ComparedCase& one : cases) {
      one.run.system.emulated = false;
      forget_emulation(one.run.outcome.warnings);
    }
    return comparison_of(std::move(cases), options.comparison);
  }

  Comparison tuned(const std::string& flags) {
    const Options options = options_of("tune", flags);
    const auto with_flags = [&](const Words& more) { return case_with(options, more); };
    auto [trials, confirmation] =
        tune({with_flags, options.given_flags, options.comparison}, {.usable_cpus = 4}, lab);
    return tuning_of(std::move(confirmation.cases), std::move(trials), options.comparison);
  }
};

TEST_F(Schedules, ARunCountsItsSamplesAndNothingElse) {
  script.ms = [](const Call& call) { return call.number < 3 ? 500 : call.number - 2; };
  const auto result = run("--max-p99 98ms");
  EXPECT_EQ(result.latency.sample_count, 100);
  EXPECT_EQ(result.latency.p50_ms.value(), 50);
  EXPECT_EQ(result.latency.max_ms.value(), 100);
  EXPECT_EQ(result.latency.mean_ms.value(), 50.5);
  EXPECT_NEAR(result.latency.stddev_ms.value(), 29.0115, 1e-4);
  EXPECT_EQ(result.cold_start.median.first_result_ms.value(), 20 + 5 + 100 + 500);
  EXPECT_NEAR(result.throughput.inferences_per_second.value(), 1000 / 50.5, 1e-9);
  EXPECT_THAT(result.outcome.gate_failures, ElementsAre("--max-p99 98.0 ms: p99 is 99.0 ms"));
  EXPECT_EQ(script.loaded.size(), 1);
}

TEST_F(Schedules, EachShapeKeepsItsOwnSamplesAcrossProcesses) {
  script.ms = [](const Call& call) { return (10 * static_cast<int>(call.set)) + 1 + call.process; };
  const auto result = run("--repeat 3 --iterations 6 --warmup 1", 3);
  ASSERT_EQ(result.shapes.size(), 3);
  EXPECT_EQ(result.shapes[2].sample_count, 6);
  EXPECT_EQ(result.shapes[2].first_ms.value(), 21);
  EXPECT_EQ(result.shapes[2].p50_ms.value(), 22);
  EXPECT_EQ(result.shapes[2].change_cost_ms.value(), 0);
  EXPECT_EQ(result.cold_start.slowest.value().first_inference_ms.value(), 3);
}

TEST_F(Schedules, AFailureKeepsWhatCameBeforeIt) {
  script.ms = [](const Call& call) {
    return call.process == 1 && call.number == 7 ? throw run_failed("gone") : 2;
  };
  const auto result = run("--repeat 5 --iterations 10 --max-p50 1ms");
  EXPECT_EQ(result.outcome.status, Status::kFailed);
  EXPECT_EQ(result.outcome.error.value().phase, "measure");
  EXPECT_EQ(result.processes.size(), 1);
  EXPECT_EQ(result.latency.sample_count, 14);
  EXPECT_THAT(result.outcome.gate_failures, IsEmpty());
}

TEST_F(Schedules, AClearComparisonStopsAtItsFirstLook) {
  script.ms = [](const Call& call) { return call.session.threads == 1 ? 2 : 3; };
  const Comparison result = compared("--vary threads=1,2 --fail-if-slower 10%");
  EXPECT_NEAR(result.cases[1].ratio.value(), 1.5, 1e-9);
  EXPECT_EQ(result.cases[1].verdict, Verdict::kSlower);
  EXPECT_EQ(result.cases[1].outputs.match, true);
  EXPECT_THAT(result.outcome.gate_failures, ElementsAre(HasSubstr("'threads=2' is 50.0% slower")));
  std::string order;
  for (const SessionSettings& session : script.loaded)
    order += std::to_string(session.threads.value());
  EXPECT_EQ(order, "122121121221");
}

TEST_F(Schedules, AMachineThatSlowsDownFavoursNoCase) {
  script.ms = [](const Call& call) { return std::pow(1.05, call.process); };
  const Comparison result = compared("--vary threads=1,2 --repeat 20 --iterations 5");
  EXPECT_NEAR(result.cases[1].ratio.value(), 1, 1e-6);
  EXPECT_EQ(result.cases[1].run.processes.size(), 20);
}

TEST_F(Schedules, ACaseThatFailsOrDiffersCostsTheOthersNothing) {
  script.ms = [](const Call& call) {
    return call.session.threads == 2 && call.process > 3 ? throw run_failed("gone") : 1;
  };
  script.output = [](const SessionSettings& session) { return session.threads == 3 ? 2 : 1; };
  const Comparison result = compared("--vary threads=1,2,3");
  EXPECT_EQ(result.outcome.error.value().message, "threads=2: gone");
  EXPECT_FALSE(result.cases[1].ratio);
  EXPECT_EQ(result.cases[2].verdict, Verdict::kSame);
  EXPECT_EQ(result.cases[2].outputs.match, false);
}

TEST_F(Schedules, SavedShapesAreScoredAsLiveOnesAre) {
  const auto with_largest_at = [&](double ms) {
    script.ms = [ms](const Call& call) { return call.set == 2 ? ms : 1; };
    return ComparedCase{.run = saved(run("--repeat 3 --iterations 9", 3))};
  };
  const Comparison result = compare_saved_runs({with_largest_at(4), with_largest_at(22)}, {}, {});
  EXPECT_NEAR(result.cases[1].ratio.value(), (1 + 1 + 22.0) / (1 + 1 + 4), 1e-9);
}

TEST_F(Schedules, DataSetsAreTimedInWholePasses) {
  EXPECT_EQ(run(data_sets(300)).input_plan.data_sets_timed, 300);
  EXPECT_EQ(run(data_sets(3) + " --iterations 10").latency.sample_count, 12);
  EXPECT_EQ(run(data_sets(30) + " --duration 40ms").latency.sample_count, 60);
  EXPECT_THAT(run(data_sets(3) + " --iterations 3 --warmup 2").latency.sample_sets,
              ElementsAre(0, 1, 2));
}

TEST_F(Schedules, WithoutTimeForAPassEveryProcessTakesOneSampleAcrossTheRange) {
  EXPECT_THAT(run(data_sets(80) + " --iterations 3").latency.sample_sets, ElementsAre(20, 40, 60));
  script.ms = [](const Call& call) { return call.process < 2 ? 10 : 1; };
  const auto result = run(data_sets(80) + " --duration 25ms --repeat 2");
  EXPECT_EQ(result.input_plan.data_sets_timed, 3);
  EXPECT_EQ(result.processes[1].sample_count, 27);
  EXPECT_THAT(result.outcome.warnings,
              testing::Contains(
                  testing::Field(&Warning::message, HasSubstr("Only 3 of the 80 data sets"))));
}

TEST_F(Schedules, TwiceTheWorkIsTwiceOnSortedSetsWhateverTheBudget) {
  script.ms = [](const Call& call) {
    return static_cast<double>(call.set + 1) * (call.session.threads == 1 ? 0.1 : 0.2);
  };
  const Comparison whole = compared("--vary threads=1,2" + data_sets(300));
  const Comparison sampled = compared("--vary threads=1,2 --time-budget 5" + data_sets(300));
  EXPECT_NEAR(whole.cases[1].ratio.value(), 2, 1e-9);
  EXPECT_EQ(whole.cases[1].run.input_plan.data_sets_timed, 300);
  EXPECT_NEAR(sampled.cases[1].ratio.value(), 2, 1e-9);
  EXPECT_LT(sampled.cases[1].run.input_plan.data_sets_timed, 50);
}

TEST_F(Schedules, OneSlowDataSetFailsTheGateThatTheWholePasses) {
  script.ms = [](const Call& call) { return call.set == 90 && call.session.threads == 2 ? 6 : 1; };
  const Comparison result = compared("--vary threads=1,2 --fail-if-slower 20%" + data_sets(100));
  EXPECT_NEAR(result.cases[1].ratio.value(), 1.05, 1e-9);
  EXPECT_THAT(result.outcome.gate_failures,
              ElementsAre(HasSubstr("500.0% slower at data set 90 (set.npz)")));
}

TEST_F(Schedules, NoGateIsSettledOnWhatWasNotTimed) {
  const auto outcome = [](const auto& result) { return result.outcome.gates.at(0).outcome; };
  EXPECT_EQ(outcome(run(data_sets(20) + " --max-p50 2ms")), GateOutcome::kPassed);
  EXPECT_EQ(outcome(run(data_sets(20) + " --max-p50 2ms --iterations 10")),
            GateOutcome::kNotSettled);
  EXPECT_EQ(outcome(run("--max-p50 2ms --iterations 2", 3)), GateOutcome::kNotSettled);
  EXPECT_EQ(outcome(run("--max-p99 2ms", 3)), GateOutcome::kNotSettled);
  EXPECT_EQ(outcome(run("--max-p99 2ms --iterations 300", 3)), GateOutcome::kPassed);
  EXPECT_EQ(
      outcome(compared("--vary threads=1,2 --fail-if-slower 9% --iterations 5" + data_sets(20))),
      GateOutcome::kNotSettled);
}

TEST_F(Schedules, OneStallDecidesNothingBetweenSingleProcesses) {
  const auto with = [&](double slow_ms, std::size_t slow_sets) {
    script.ms = [=](const Call& call) { return call.set < slow_sets ? slow_ms : 1; };
    return ComparedCase{.run = saved(run(data_sets(100)))};
  };
  const Comparison result = compare_saved_runs({with(1, 0), with(900, 1), with(12, 100)}, {}, {});
  EXPECT_EQ(result.cases[1].verdict, Verdict::kUndecided);
  EXPECT_EQ(result.cases[2].verdict, Verdict::kSlower);
}

TEST_F(Schedules, AGateGetsItsThreeRoundsAndStrictFailsWhatTheyLeaveOpen) {
  script.ms = [](const Call& call) { return call.process == 2 ? 1.5 : 1; };
  const std::string flags = "--vary threads=1,2 --fail-if-slower 5% --time-budget 1ms";
  const Comparison lenient = compared(flags + " --lenient");
  EXPECT_EQ(lenient.cases[1].run.processes.size(), 3);
  EXPECT_EQ(lenient.outcome.gates.at(0).outcome, GateOutcome::kNotSettled);
  EXPECT_THAT(lenient.outcome.gate_failures, IsEmpty());
  script.loaded.clear();
  EXPECT_THAT(compared(flags).outcome.gate_failures, ElementsAre(HasSubstr("is not settled")));
}

TEST_F(Schedules, LoadThatLeavesAGateOpenStartsAComparisonOverOnce) {
  script.ms = [](const Call&) { return 1.0; };
  const auto outcome = [&](const std::string& flags) {
    script.loaded.clear();
    return compared("--vary seed=1,2 --repeat 4 --fail-if-slower 5% " + flags)
        .outcome.gates.at(0)
        .outcome;
  };
  EXPECT_EQ(outcome("--threads 2"), GateOutcome::kPassed);
  const std::size_t once = script.loaded.size();
  lab.other_load = 1024;
  EXPECT_EQ(outcome("--threads 1"), GateOutcome::kPassed);
  EXPECT_EQ(script.loaded.size(), once);
  EXPECT_EQ(outcome("--threads 2"), GateOutcome::kNotSettled);
  EXPECT_EQ(script.loaded.size(), 2 * once);
}

TEST_F(Schedules, SingleProcessesDecideOnlyWhatIsFarApart) {
  const auto at = [&](double ms) {
    script.ms = [ms](const Call&) { return ms; };
    return ComparedCase{.run = saved(run(""))};
  };
  const Comparison result =
      compare_saved_runs({at(1), at(12), at(1.5)}, {.fail_if_slower = 0.1}, {});
  EXPECT_EQ(result.outcome.gates.at(0).outcome, GateOutcome::kFailed);
  EXPECT_EQ(result.outcome.gates.at(1).outcome, GateOutcome::kNotSettled);
}

TEST_F(Schedules, TheIntervalOfThreeProcessesStaysWithinTheSamples) {
  script.ms = [](const Call& call) { return 10 + call.process; };
  const Latency latency = run("--repeat 3").latency;
  EXPECT_EQ(latency.p50_low_ms.value(), 10);
  EXPECT_EQ(latency.p50_high_ms.value(), 12);
}

TEST_F(Schedules, TuneCombinesGainsAndRefusesWrongOutputs) {
  script.ms = [](const Call& call) {
    const SessionSettings& session = call.session;
    if (session.graph_optimization_level == "basic") return 1.0;
    return 10 * (session.threads == 2 ? 0.5 : 1) * (session.disable_mem_pattern ? 0.8 : 1);
  };
  script.output = [](const SessionSettings& session) {
    return session.graph_optimization_level == "basic" ? 2 : 1;
  };
  const Comparison result = tuned("");
  EXPECT_THAT(result.best.value().flags, ElementsAre("--threads", "2", "--disable-mem-pattern"));
  EXPECT_NEAR(result.best.value().ratio.value(), 0.4, 1e-9);
  EXPECT_EQ(result.best.value().code.python,
            "options = ort.SessionOptions()\noptions.intra_op_num_threads = "
            "2\noptions.enable_mem_pattern = False\n");
  EXPECT_NEAR(script.seconds, 60, 1);
  EXPECT_THAT(result.conclusion, testing::HasSubstr("outputs match on one generated input"));
}

TEST_F(Schedules, TuneSaysWhenOutputsCouldNotBeChecked) {
  script.ms = [](const Call& call) { return call.session.threads == 2 ? 5 : 10; };
  script.output = [](const SessionSettings&) { return -1; };
  EXPECT_THAT(tuned("").conclusion, testing::HasSubstr("not checked: in the reference, 'y' is"));
}

TEST_F(Schedules, TuneDoesNotAdviseALuckyLeader) {
  // In the search's share of the budget only.
  script.ms = [&](const Call& call) {
    return call.session.threads == 1 && script.seconds < 20 ? 5 : 10;
  };
  EXPECT_THAT(tuned("").best.value().flags, IsEmpty());
}

TEST_F(Schedules, AnInterruptedSearchHasNoResult) {
  script.ms = [](const Call& call) { return call.process == 2 ? throw Interrupted(2) : 10; };
  const Comparison result = tuned("");
  EXPECT_EQ(result.outcome.status, Status::kInterrupted);
  EXPECT_EQ(script.loaded.size(), 3);
}

}  // namespace
}  // namespace ort_runner::test
