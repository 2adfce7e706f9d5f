#include "cli/comparison_commands.hpp"

#include "cli/case_list.hpp"
#include "cli/publish.hpp"
#include "experiment/compare.hpp"
#include "experiment/prepare.hpp"
#include "experiment/tune.hpp"
#include "platform/interrupts.hpp"
#include "report/run_report.hpp"
#include "report/saved_runs.hpp"
#include "result/saved_report.hpp"

namespace ort_runner {
namespace {

// Unless the user sets the budget, it grows by the pauses of this many rounds.
constexpr std::size_t kRoundsWithCooldown = 6;
constexpr std::size_t kUsualTuneCases = 8;

std::vector<ComparedRun> runs_of(const std::vector<Contender>& contenders) {
  std::vector<ComparedRun> runs;
  runs.reserve(contenders.size());
  for (const Contender& c : contenders) {
    runs.push_back({c.label, c.flags, run_report(c.record, {}), c.standing});
  }
  return runs;
}

std::optional<Failure> interrupt_among(const std::vector<Contender>& contenders) {
  for (const Contender& contender : contenders) {
    if (const auto& failure = contender.record.failure; failure && failure->signal != 0) {
      return failure;
    }
  }
  return std::nullopt;
}

CompareSettings settings_for(const Options& options, std::size_t cases) {
  CompareSettings settings = options.comparison;
  if (!options.given_flags.contains("--time-budget")) {
    settings.time_budget_s +=
        options.measured.schedule.cooldown_s * static_cast<double>(cases * kRoundsWithCooldown);
  }
  return settings;
}

int conclude(const Json& report, const std::optional<Failure>& interrupt,
             const OutputFolder& folder, const Options& options, Console& console) {
  const std::string model = report.at("cases").front().at("model").at("path");
  const std::string stem = fmt::format("{}-{}", report.at("kind").get<std::string>(),
                                       report_stem(model, std::chrono::system_clock::now()));
  return exit_code(report, publish(report, stem, folder, options, console), interrupt);
}

int compare_reports(const Options& options, Console& console) {
  if (options.models.size() < 2 || !std::ranges::all_of(options.models, is_saved_report) ||
      !options.cases.empty() || !options.variations.empty()) {
    throw bad_input(
        "a saved report can only be compared with other saved reports. Measure the model first, "
        "with --repeat 10, and give both reports.");
  }
  if (options.comparison.fail_on_mismatch) {
    throw bad_input("--fail-on-mismatch needs the models: reports do not keep outputs");
  }
  const Json report =
      compare_saved_runs(options.models, labels_of_paths(options.models), options.comparison,
                         options.measured.limits, options.command_line);
  return conclude(report, std::nullopt, OutputFolder(options.output_dir, false), options, console);
}

}  // namespace

int run_compare(const Options& options, Console& console) {
  if (std::ranges::any_of(options.models, is_saved_report)) {
    return compare_reports(options, console);
  }
  const std::vector<LabelledCase> cases = list_cases(options);
  check_cases(cases);
  const bool with_traces =
      std::ranges::any_of(cases, [](const LabelledCase& c) { return c.measured.profile; });
  const OutputFolder folder(options.output_dir, with_traces);
  defer_interrupts();
  const CompareSettings settings = settings_for(options, cases.size());
  const auto contenders = compare(cases, settings, folder, console);
  return conclude(compare_report(runs_of(contenders), settings, options.command_line),
                  interrupt_among(contenders), folder, options, console);
}

int run_tune(const Options& options, Console& console) {
  if (options.models.size() > 1) throw bad_input("tune takes one model; compare takes several");
  for (const Setting& row : settings_of(kTune)) {
    if (row.is_refused_by_tune && options.given_flags.contains(row.flag)) {
      throw bad_input("tune has no {}. Use it in a plain run with the tuned flags.", row.flag);
    }
  }
  const Case defaults = case_with(options, {});
  if (const EngineTraits& engine = engine_named(defaults.runtime.engine); !engine.is_onnxruntime) {
    throw bad_input("{} has no settings to tune", engine.name);
  }
  prepare(defaults);
  const OutputFolder folder(options.output_dir, false);
  defer_interrupts();
  const auto with_flags = [&](const std::vector<std::string>& flags) {
    return case_with(options, flags);
  };
  CompareSettings settings = settings_for(options, kUsualTuneCases);
  settings.trusts_baseline = true;
  const TuneResult result = tune({with_flags, options.given_flags, settings}, folder, console);
  return conclude(
      tune_report(runs_of(result.confirmation), result.trials, settings, options.command_line),
      interrupt_among(result.confirmation), folder, options, console);
}

}  // namespace ort_runner
