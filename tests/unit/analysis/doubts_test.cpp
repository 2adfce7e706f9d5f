// Every gate against every doubt, in every command. The expectations are written out by flag and by
// code, and take nothing from the program's own table.

#include "analysis/history/history_builder.hpp"
#include "render/render.hpp"
#include "unit/analysis/doubt_scene.hpp"

namespace ort_runner::test::doubt_matrix {
namespace {

// NOLINTBEGIN(bugprone-throwing-static-initialization): a table that throws fails the tests

struct Spoiler {
  std::string code;  // of the warning that the run gets, if any
  Flags unsettles;
  std::string reason;  // part of those gates' messages
  std::string label;   // beside a plain run in a history
  // What else goes with it. The run is one of the scene's.
  std::function<void(Run&, Scene&)> also = [](Run&, Scene&) {};
  std::string first_sentence;            // set where the times are left out of a history
  bool is_noted_beside_answers = false;  // though it unsettles no gate on them
};

void leave_out_an_output(Run&, Scene& scene) { scene.has_output_left_out = true; }

const std::vector<Spoiler> kDoubts{
    {"emulated", kOnOneRun + kOnChange, "emulator", "EMULATED", [](Run&, Scene&) {},
     "under emulation"},
    {"cache_wrong", kOnAnything, "wired wrongly", "WIRED WRONGLY", [](Run&, Scene&) {},
     "WIRED WRONGLY"},
    {"unknown_dim", kOnAnything, "--dim was ignored", "an ignored --dim"},
    {"toy_size", kOnAnything, "toy size", "a toy size"},
    {"guessed_dims", kOnAnything, "was guessed", "guessed sizes"},
    {"chunk_size_not_given", kOnAnything, "chunk", "a guessed chunk size"},
    {"typical_sizes", kOnAnything, "not asked for", "typical sizes"},
    {"typical_sizes",
     {},
     "",
     "",
     [](Run& run, Scene&) { run.config.asked.inputs.sizes_are_asked = true; }},
    {"typical_new_tokens",
     Flags{"--max-p50", "--max-p99", "--max-missed", "--max-real-time-factor"} + kOnMemory +
         kOnChange,
     "--new-tokens", "typical new tokens"},
    {"cache_parts", kOnAnything, "different logits", "a cache that parts from whole passes"},
    {"state_empty", kOnAnything, "stayed empty", "an empty state"},
    {"state_frozen", kOnAnything, "never changed", "a frozen state"},
    {"state_grows", kOnAnything, "longer stream", "a growing state"},
    {"default_dims", kOnAnything, "left at 1", "a size left at 1",
     [](Run& run, Scene&) { run.inputs.front().default_axes = {0, 1}; }},
    // Only the batch was left at 1.
    {"default_dims",
     {},
     "",
     "",
     [](Run& run, Scene&) {
       run.inputs.front().default_axes = run.inputs.front().batch_axes = {0};
     }},
    {"sampled_sets", kOnTime + kOnSlowdown, "only 1 of 2", "not all data timed",
     [](Run& run, Scene&) { run.input_plan.data_sets_timed = 1; }},
    {"memory_grows", kOnMemory + kOnGrowth, "grows", "memory that grows"},
    {"memory_incomplete", kOnMemory + kOnGrowth, "outside the process",
     "more memory in the provider"},
    {"memory_swapped", kOnMemory + kOnGrowth, "swapped out", "memory swapped out"},
    {"nonfinite_output", kOnMismatch + kOnAnswers, "NaN", "", leave_out_an_output},
    {"nonfinite_output", kOnAnswers, "NaN"},
    {"empty_output", kOnMismatch + kOnAnswers, "empty", "", leave_out_an_output},
    {"empty_output"},
    {"doubtful_labels", {"--max-drop"}, "labels"},
    {"hidden_overflow", kOnMismatch + kOnAnswers, "overflows float16"},
    {.code = "overflow_not_checked", .is_noted_beside_answers = true},
    {.code = "lost_class", .is_noted_beside_answers = true},
    {.code = "saturated_products", .is_noted_beside_answers = true},
    {"inputs_differ", kOnTwoRuns, "inputs are not the baseline's", "",
     [](Run& run, Scene&) { run.input_plan.sets.front().content_hash = "other data"; }},
    {"device_differs", kOnTwoRuns, "another machine"},
    {"busy_baseline", kOnSlowdown + kOnMismatch + kOnAnswers, "busy machine"},
    {"media_length_unknown", {"--max-real-time-factor"}, "length of the media"},
    {"one_call", {}, "", "one call of a loop"},
    {"partial_placement", {}, "", "partly on the CPU"},
    // These show in the runs' facts, without a warning on either run.
    {"", kOnAnswers, "generated", "", [](Run&, Scene& scene) { scene.has_generated_data = true; }},
    {"", kOnChange + kOnMismatch, "another machine", "",
     [](Run& run, Scene&) { run.system.cpu = std::string("another processor"); }},
    {"", kOnChange + kOnMismatch, "another machine", "",
     [](Run& run, Scene&) { run.system.device = std::string("another board"); }},
    {"", kOnChange + kOnMismatch, "another machine", "",
     [](Run& run, Scene&) { run.system.usable_cpus = 2; }},
    {"", kOnChange + kOnMismatch, "another machine", "",
     [](Run& run, Scene&) { run.conditions.cpu_quota = 0.5; }},
    {"", {}, "", "", [](Run& run, Scene&) { run.system.kernel = "an update"; }},
    {"", kOnChange + kOnMismatch, "number of tokens", "",
     [](Run& run, Scene&) { run.generation->new_tokens = 3; }},
    {"generated_samples", kOnMismatch + kOnAnswers, "generated"}};

// NOLINTEND(bugprone-throwing-static-initialization)

constexpr std::string_view kHarmlessCodes =
    "android_shell baseline_replaced cache_switch cache_not_checked cold_first_run converted_input "
    "coreml_units damaged_config debug_runtime drift few_processes few_samples gate_undecided "
    "gates_replaced guessed_wiring heap_not_returned incomplete_run intra_against_inter "
    "large_weights prepared_data memory_shared mixed_shapes nnapi_reference no_baseline "
    "no_warmup not_interleaved nothing_compiled optimization_level_differs other_engine "
    "output_not_checked outputs_paired precision_not_reached runtime_version_differs sample_limit "
    "settings_differ short_warmup state_on_host state_overruled throttled "
    "too_many_threads tract_one_thread tract_settings tract_threads two_peaks slow_new_shape "
    "undecoded_input unfixed_dims unsplit_output unused_arrays unused_flag value_dependent "
    "verbose_log weights_as_inputs generates idle_spinning file_changed";

std::vector<Spoiler> all_spoilers() {
  std::vector<Spoiler> all = kDoubts;
  for (const std::string_view code : split(kHarmlessCodes, ' ')) all.push_back({std::string(code)});
  return all;
}

Scene spoiled(const Spoiler& spoiler, Run Scene::* side) {
  Scene scene;
  if (!spoiler.code.empty())
    (scene.*side).outcome.warnings.emplace_back().code = WarningCode::saved(spoiler.code);
  spoiler.also(scene.*side, scene);
  return scene;
}

void expect_gates(const Result& report, const Flags& gates, const Flags& unsettled,
                  const std::string& reason) {
  Flags found;
  for (const Gate& gate : report.outcome().gates) {
    if (gate.label == "baseline") continue;
    const std::string flag = gate.flag.substr(0, gate.flag.find(' '));
    found.insert(flag);
    const bool is_doubted = unsettled.contains(flag);
    EXPECT_EQ(name_of(gate.outcome), is_doubted ? "not settled" : "passed") << gate.text();
    EXPECT_THAT(gate.message, HasSubstr(is_doubted ? reason : ""));
    const auto is_about_it = [&](const std::string& line) { return contains(line, flag + " "); };
    if (is_doubted) {
      EXPECT_TRUE(std::ranges::any_of(report.outcome().gate_failures, is_about_it)) << flag;
    }
  }
  EXPECT_EQ(found, gates);
}

Flags without(Flags some, const Flags& others) {
  std::erase_if(some, [&](const std::string& flag) { return others.contains(flag); });
  return some;
}

void expect_gates_of(const GatedCommand& command, const Scene& scene, const Flags& unsettled,
                     const std::string& reason) {
  static const Options kStrict = strict_options();
  expect_gates(command.report(scene, kStrict), command.gates, unsettled, reason);
  {
    SCOPED_TRACE("show, with the gates that it takes");
    Result saved = command.report(scene, {});
    apply_limits(kStrict.measured.limits, saved, kStrict.accuracy.limits);
    expect_gates(saved, without(command.gates, kOnChange + kOnMismatch), unsettled, reason);
  }
  SCOPED_TRACE("show --strict");
  Options lenient = kStrict;
  lenient.measured.limits.strict = false;
  Result saved = command.report(scene, lenient);
  EXPECT_THAT(saved.outcome().gate_failures, IsEmpty());
  apply_limits({.strict = true}, saved);
  expect_gates(saved, command.gates, unsettled, reason);
}

TEST(Doubts, ThisTestKnowsEveryGateAndEveryWarning) {
  Flags gates;
  for (const Setting& row : settings_of(kEveryCommand)) {
    if (row.group == Group::kGates || row.flag.starts_with("--fail-")) gates.insert(row.flag);
  }
  EXPECT_EQ(gates, kOnAnything + (Flags{"--strict", "--lenient"}));

  Flags codes{""};
  for (const WarningKind& kind : kWarningKinds) EXPECT_TRUE(codes.emplace(kind.code).second);
  Flags known{"busy_machine"};  // which has a test of its own
  for (const Spoiler& spoiler : all_spoilers()) known.insert(spoiler.code);
  EXPECT_EQ(known, codes);
}

// A test for each command, so that several cores can share the work.
struct DoubtsInACommand : testing::TestWithParam<std::size_t> {
  const GatedCommand& command = kGatedCommands.at(GetParam());
};
INSTANTIATE_TEST_SUITE_P(Each, DoubtsInACommand,
                         testing::Range<std::size_t>(0, kGatedCommands.size()));

TEST_P(DoubtsInACommand, OneAboutTheBaselineUnsettlesOnlyTheGatesOnBothRuns) {
  for (const Spoiler& spoiler : kDoubts) {
    SCOPED_TRACE(fmt::format("{}: '{}' ({})", command.name, spoiler.code, spoiler.reason));
    expect_gates_of(command, spoiled(spoiler, &Scene::baseline),
                    without(spoiler.unsettles, kOnOneRun), spoiler.reason);
  }
}

TEST_P(DoubtsInACommand, OneAboutARunUnsettlesTheGatesThatRestOnIt) {
  for (const Spoiler& spoiler : all_spoilers()) {
    SCOPED_TRACE(fmt::format("{}: '{}' ({})", command.name, spoiler.code, spoiler.reason));
    expect_gates_of(command, spoiled(spoiler, &Scene::rival), spoiler.unsettles, spoiler.reason);
  }
}

TEST(Doubts, ABusyMachineSettlesNoSlowdownUnlessTheRunsTookTurns) {
  for (const auto side : {&Scene::baseline, &Scene::rival}) {
    const Scene scene = spoiled({"busy_machine"}, side);
    for (const GatedCommand& command : kGatedCommands) {
      SCOPED_TRACE(command.name);
      const bool is_saved = command.name == "suite" || command.name == "compare of saved runs";
      expect_gates_of(command, scene, is_saved ? kOnSlowdown : Flags(), "busy");
      EXPECT_EQ(command.report(scene, {}).outcome().is_warned_of("busy_baseline"),
                is_saved && side == &Scene::baseline);
    }
  }
}

TEST(Doubts, NoneRescuesAGateThatFails) {
  Options options = strict_options();
  options.measured.limits.p50_ms = 0.5;
  for (const Spoiler& spoiler : kDoubts) {
    const ort_runner::Run run = gated(spoiled(spoiler, &Scene::rival).rival, options);
    EXPECT_EQ(run.outcome.gates.at(0).outcome, GateOutcome::kFailed) << spoiler.code;
  }
}

// The last line is the rival's.
Figures history_of(Result report) {
  HistoryBuilder builder;
  builder.add("report.json", std::move(report));
  return std::move(builder).finish(0.05).lines.back().runs.at(0).figures;
}

TEST(Doubts, AHistoryNamesThemAndLeavesOutTimesThatMeanNothing) {
  for (const Spoiler& spoiler : all_spoilers()) {
    for (const GatedCommand& command : kGatedCommands) {
      SCOPED_TRACE(fmt::format("{}: '{}' ({})", command.name, spoiler.code, spoiler.reason));
      const Figures figures = history_of(command.report(spoiled(spoiler, &Scene::rival), {}));
      EXPECT_EQ(figures.find(Metric::kP50) != nullptr, spoiler.first_sentence.empty());
      EXPECT_NE(figures.find(Metric::kMemory), nullptr);
      // A row of `accuracy` has a score too, so it also names what is wrong with the answers.
      const bool doubts_score =
          command.kind == Kind::kAccuracy && spoiler.label.empty() &&
          (spoiler.unsettles.contains("--max-drop") || spoiler.is_noted_beside_answers) &&
          !spoiler.unsettles.contains("--fail-if-slower");
      EXPECT_EQ(figures.doubts.size(), doubts_score || !spoiler.label.empty() ? 1U : 0U);
      if (!spoiler.label.empty()) {
        EXPECT_THAT(figures.doubts, ElementsAre(spoiler.label));
      }
    }
  }
}

TEST(Doubts, TheFirstSentenceSaysWhenTheTimesMeanNothing) {
  for (const Spoiler& spoiler : kDoubts) {
    for (const GatedCommand& command : kGatedCommands) {
      const std::string sentence = headline(command.report(spoiled(spoiler, &Scene::rival), {}));
      EXPECT_THAT(sentence, HasSubstr(spoiler.first_sentence)) << command.name;
    }
  }
}

}  // namespace
}  // namespace ort_runner::test::doubt_matrix
