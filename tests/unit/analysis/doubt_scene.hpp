#pragma once

#include <functional>
#include <map>
#include <set>

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/comparing/comparison.hpp"
#include "analysis/gates/gates.hpp"
#include "analysis/suite/suite_result.hpp"
#include "unit/support/support.hpp"

// A baseline and a rival that pass every gate with ease, and each command's way to judge them.
namespace ort_runner::test::doubt_matrix {

// NOLINTBEGIN(bugprone-throwing-static-initialization): a table that throws fails the tests

using Flags = std::set<std::string>;

inline Flags operator+(Flags some, const Flags& more) {
  some.insert(more.begin(), more.end());
  return some;
}

// Each with a limit that the scene below meets with ease.
inline const KeyValues kAllGates{{"--max-p50", "1s"},         {"--max-p99", "1s"},
                                 {"--max-missed", "10%"},     {"--max-first-token", "1s"},
                                 {"--min-tokens-per-s", "1"}, {"--max-real-time-factor", "1"},
                                 {"--max-memory", "1GiB"},    {"--max-peak-memory", "1GiB"},
                                 {"--fail-if-slower", "50%"}, {"--fail-on-mismatch", "true"},
                                 {"--max-drop", "10%"},       {"--min-agreement", "90%"},
                                 {"--min-sqnr", "20"},        {"--fail-if-larger", "10%"}};

inline const Flags kOnTime{"--max-p50",         "--max-p99",          "--max-missed",
                           "--max-first-token", "--min-tokens-per-s", "--max-real-time-factor"};
inline const Flags kOnMemory{"--max-memory", "--max-peak-memory"};
inline const Flags kOnOneRun = kOnTime + kOnMemory;
inline const Flags kOnSlowdown{"--fail-if-slower"};
inline const Flags kOnGrowth{"--fail-if-larger"};
inline const Flags kOnChange = kOnSlowdown + kOnGrowth;
inline const Flags kOnMismatch{"--fail-on-mismatch"};
inline const Flags kOnAnswers{"--max-drop", "--min-agreement", "--min-sqnr"};
inline const Flags kOnTwoRuns = kOnChange + kOnMismatch + kOnAnswers;
inline const Flags kOnAnything = kOnOneRun + kOnTwoRuns;

inline Options strict_options() {
  Options options;
  for (const Setting& row : settings_of(kEveryCommand)) {
    if (kAllGates.contains(row.flag)) apply_setting(row, kAllGates.at(row.flag), options);
  }
  options.measured.limits.strict = true;
  return options;
}

// It has every figure that a gate can ask for, from ten processes on two data sets.
inline Run sound_run(double ms) {
  Run run;
  run.system.cpu = std::string("this processor");
  run.system.usable_cpus = 4;
  run.inputs.push_back({.name = "x", .shape = {1, 8}, .source = "file"});
  run.input_plan = {2, 2, {{"a", {{1, 8}}}, {"b", {{1, 8}}}}};
  Generation generation{.prompt_tokens = 8, .new_tokens = 4, .cache_mode = "growing"};
  Latency& latency = run.latency;
  for (int round = 0; round < 10; ++round) {
    const double own = ms * (1 + (round * 0.001));
    run.processes.push_back({.round = round, .sample_count = 20, .p50_ms = own});
    generation.samples.push_back({round, own, own});
    for (std::size_t i = 0; i < 20; ++i) {
      latency.samples_ms.push_back(own);
      latency.sample_sets.push_back(i % 2);
    }
  }
  latency.sample_count = latency.samples_ms.size();
  latency.p50_ms = latency.p50_low_ms = latency.p50_high_ms = latency.p99_ms = ms;
  generation.first_token_ms = generation.first_token_high_ms = ms;
  generation.decode_tokens_per_s = generation.decode_tokens_per_s_low = 100.0;
  run.generations = {generation};
  run.generation = generation;
  run.real_time = RealTime{0.1, 0.1, 0.1};
  run.pacing = Pacing{.calls_due = 200};
  run.memory.weights.total_bytes = run.memory.working_set.peak_bytes = std::uint64_t{1000};
  run.memory.load_peak_bytes = run.memory.inputs_bytes = std::uint64_t{1000};
  return run;
}

// What a command has measured, before it judges. The gates that count are those on the rival.
struct Scene {
  Run baseline = sound_run(2);
  Run rival = sound_run(1);
  bool has_generated_data = false;
  bool has_output_left_out = false;
};

// A measured run has its gates from the start.
inline Run gated(Run run, const Options& options) {
  run.config.asked.limits = options.measured.limits;
  apply_limits(options.measured.limits, run);
  return run;
}

inline Cases live_cases(const Scene& scene, const Options& options) {
  Cases cases{{.label = "baseline", .run = gated(scene.baseline, options)},
              {.label = "rival",
               .flags = {"--threads", "1"},
               .verdict = Verdict::kFaster,
               .ratio = 0.5,
               .ratio_low = 0.4,
               .ratio_high = 0.6,
               .outputs = {true},
               .run = gated(scene.rival, options)}};
  if (scene.has_output_left_out)
    cases.back().outputs.check.outputs.push_back({.name = "z", .skipped = "is empty"});
  return cases;
}

inline Accuracy accuracy_in(const Scene& scene, const Options& options) {
  OutputAccuracy output;
  output.output = {"y", "float32"};
  output.is_identical = false;
  output.is_class_scores = true;
  output.sqnr_db = 60;
  output.top_1_agreement = output.top_1_agreement_low = output.top_1_agreement_high = 0.999;
  output.effective_rows = 1000;
  AccuracyCase rival{
      .label = "rival",
      .samples = 1000,
      .batch_size = 1,
      .answers = {TaskKind::kClasses, 0.999, 0.999, 0.999, 1000.0},
      .score = TaskScore{"top_1_accuracy", 0.9, 0.0, -0.01, 0.01, 1000, 1, 1, 1000.0},
      .run = gated(scene.rival, options),
      .outputs = {output}};
  if (scene.has_output_left_out) rival.outputs.emplace_back().skipped = "is empty";
  AccuracyCase reference = rival;
  reference.label = "baseline";
  reference.run = gated(scene.baseline, options);
  AccuracyData data;
  data.is_generated = scene.has_generated_data;
  const AccuracyLimits& limits = options.accuracy.limits;
  return accuracy_of(
      {reference, rival}, 1000, data,
      {limits.max_drop, limits.min_agreement, limits.min_sqnr, options.measured.limits.strict});
}

inline Suite suite_in(const Scene& scene, const Options& options) {
  const Baseline baseline{"main.json", "then", {{.name = "rival", .body = scene.baseline}}};
  Suite suite{.benchmarks = {{.name = "rival", .body = gated(scene.rival, options)}}};
  judge_change(suite.benchmarks.front(), baseline.find("rival"),
               {.fail_if_slower = options.comparison.fail_if_slower,
                .fail_if_larger = options.comparison.fail_if_larger});
  finish_suite(suite, baseline, {"rival"}, std::nullopt);
  return suite;
}

struct GatedCommand {
  std::string name;
  Kind kind;
  Flags gates;
  std::function<Result::Body(const Scene&, const Options&)> judge;

  Result report(const Scene& scene, const Options& options) const {
    return {.kind = kind, .body = judge(scene, options)};
  }
};

inline const std::vector<GatedCommand> kGatedCommands{
    {"run", Kind::kRun, kOnOneRun,
     [](const Scene& scene, const Options& options) { return gated(scene.rival, options); }},
    {"compare", Kind::kCompare, kOnOneRun + kOnChange + kOnMismatch,
     [](const Scene& scene, const Options& options) {
       return comparison_of(live_cases(scene, options), options.comparison);
     }},
    {"compare of saved runs", Kind::kCompare, kOnOneRun + kOnChange,
     [](const Scene& scene, Options options) {
       options.comparison.fail_on_mismatch = false;
       return compare_saved_runs(
           {{.label = "baseline", .run = scene.baseline}, {.label = "rival", .run = scene.rival}},
           options.comparison, options.measured.limits);
     }},
    {"tune", Kind::kTune, kOnOneRun,
     [](const Scene& scene, const Options& options) {
       return tuning_of(live_cases(scene, options), {}, {});
     }},
    {"accuracy", Kind::kAccuracy, kOnOneRun + kOnAnswers, accuracy_in},
    {"suite", Kind::kSuite, kOnOneRun + kOnChange, suite_in}};

// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace ort_runner::test::doubt_matrix
