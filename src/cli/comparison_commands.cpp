#include "cli/comparison_commands.hpp"

#include "cli/case_list.hpp"
#include "cli/publish.hpp"
#include "experiment/compare.hpp"
#include "experiment/prepare.hpp"
#include "experiment/tune.hpp"
#include "report/compare_text.hpp"
#include "report/run_report.hpp"
#include "report/saved_runs.hpp"
#include "system/interrupts.hpp"

namespace ort_runner {
namespace {

constexpr int kGateFailed = 3;

std::vector<ComparedRun> runs_of(const std::vector<Contender>& contenders) {
  std::vector<ComparedRun> runs;
  runs.reserve(contenders.size());
  for (const Contender& c : contenders) {
    runs.push_back({c.label, c.flags, run_report(c.record, {}), c.standing});
  }
  return runs;
}

int signal_of(const std::vector<Contender>& contenders) {
  for (const Contender& contender : contenders) {
    if (const auto& failure = contender.record.failure; failure && failure->signal != 0) {
      return failure->signal;
    }
  }
  return 0;
}

int conclude(const Json& report, int signal, const OutputFolder& folder, const Options& options,
             Console& console) {
  const std::string model = report.at("cases").front().at("model").at("path");
  const std::string stem = fmt::format("{}-{}", report.at("kind").get<std::string>(),
                                       report_stem(model, std::chrono::system_clock::now()));
  const SavedReport saved = save_report(report, stem, folder, console);
  for (const Json& warning : report.at("warnings")) {
    console.message("warning", warning.at("message").get<std::string>());
  }
  print(options.json_output ? saved.text : compare_text(report));
  if (const Json& error = report.at("error"); !error.is_null()) {
    console.message("error", error.at("message").get<std::string>());
  }
  for (const Json& failure : report.at("gate_failures")) {
    console.message("gate", failure.get<std::string>());
  }
  print_path("report", saved.path, options, console);
  if (signal != 0) return kSignalExitBase + signal;
  if (report.at("status") != "ok" || !saved.path) return static_cast<int>(ErrorKind::kRunFailed);
  return report.at("gate_failures").empty() ? 0 : kGateFailed;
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
  const Json report = compare_saved_runs(options.models, labels_of_paths(options.models),
                                         options.comparison, options.command_line);
  return conclude(report, 0, OutputFolder(options.output_dir, false), options, console);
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
  const auto contenders = compare(cases, options.comparison, folder, console);
  return conclude(compare_report(runs_of(contenders), options.comparison, options.command_line),
                  signal_of(contenders), folder, options, console);
}

int run_tune(const Options& options, Console& console) {
  if (options.models.size() > 1) throw bad_input("tune takes one model; compare takes several");
  for (const char* flag :
       {"--repeat", "--profile", "--optimized-model-path", "--save-inputs", "--save-outputs"}) {
    if (options.given_flags.contains(flag)) {
      throw bad_input("tune has no {}. Use it in a plain run with the tuned flags.", flag);
    }
  }
  const Case defaults = case_with(options, {});
  if (defaults.runtime.engine == "tract") throw bad_input("tract has no settings to tune");
  prepare(defaults);
  const OutputFolder folder(options.output_dir, false);
  defer_interrupts();
  const auto with_flags = [&](const std::vector<std::string>& flags) {
    return case_with(options, flags);
  };
  const TuneResult result =
      tune({with_flags, options.given_flags, options.comparison}, folder, console);
  return conclude(tune_report(runs_of(result.confirmation), result.trials, options.comparison,
                              options.command_line),
                  signal_of(result.confirmation), folder, options, console);
}

}  // namespace ort_runner
