#include "cli/commands.hpp"

#include "cli/comparison_commands.hpp"
#include "cli/publish.hpp"
#include "core/text.hpp"
#include "experiment/prepare.hpp"
#include "experiment/probe.hpp"
#include "experiment/resample.hpp"
#include "experiment/run.hpp"
#include "model/model_file.hpp"
#include "report/info_text.hpp"
#include "report/json_text.hpp"
#include "report/model_json.hpp"
#include "report/run_report.hpp"
#include "report/run_text.hpp"
#include "report/system_json.hpp"
#include "system/device.hpp"

#include "system/interrupts.hpp"

namespace ort_runner {
namespace {

void print_version(const Options& options, Console& console) {
  print("ort_runner " ORT_RUNNER_VERSION "\n");
  try {
    const RuntimeInfo runtime = probe_runtime(options.measured, console);
    print(printable(fmt::format("{} {} ({})", runtime.name, runtime.version, runtime.path)) + '\n');
  } catch (const Error& error) {
    if (options.measured.runtime.ort_dylib || options.measured.runtime.engine != "ort") throw;
    console.message("warning", error.what());
  }
}

void print_info(const Options& options, Console& console) {
  const auto show = [&](const Json& info) {
    print(options.json_output ? json_text(info) : info_text(info));
  };
  std::optional<RuntimeInfo> runtime;
  try {
    runtime = probe_runtime(options.measured, console);
  } catch (const Error&) {
    // The device is worth seeing most of all when its library is the wrong one.
    show(info_json(describe_device(), std::nullopt, {}));
    throw;
  }
  show(info_json(describe_device(), runtime, probe_providers(options.measured, console)));
}

void list_io(const Options& options, Console& console) {
  const ModelInfo model = read_model(options.measured.model);
  InputPlan plan;
  std::vector<Warning> warnings;
  try {
    plan = plan_for(model, options.measured.inputs, warnings);
  } catch (const Error& error) {
    // The list is what the user needs in order to mend the flags.
    warnings.push_back({"", fmt::format("a run would stop here: {}", error.what())});
  }
  for (const Warning& warning : warnings) console.message("warning", warning.message);
  const Json signature = signature_json(model, plan);
  print(options.json_output ? json_text(signature) : signature_text(signature));
}

// The first `already_shown` warnings came before the measurement.
void print_warnings(const Json& report, std::size_t already_shown, bool json_output,
                    Console& console) {
  const Json& warnings = report.at("warnings");
  for (std::size_t i = already_shown; i < warnings.size(); ++i) {
    if (json_output || !is_shown_in_run_text(warnings[i].at("code").get<std::string>())) {
      console.message("warning", warnings[i].at("message").get<std::string>());
    }
  }
}

int run_and_report(const Options& options, Console& console) {
  Record record = prepare(options.measured);
  const OutputFolder folder(options.output_dir, options.measured.profile);
  for (const Warning& warning : record.warnings) console.message("warning", warning.message);
  const std::size_t warnings_shown = record.warnings.size();
  defer_interrupts();
  measure(record, folder, console);
  finish_repeats(record, console);

  const Json report = run_report(record, options.command_line);
  const SavedReport saved =
      save_report(report, report_stem(options.measured.model, record.started), folder, console);
  print_warnings(report, warnings_shown, options.json_output, console);
  print(options.json_output ? saved.text : run_text(report));
  if (record.failure) {
    console.message("error",
                    fmt::format("{} [phase: {}]", record.failure->message, record.failure->phase));
  }
  print_path("profile", record.profile_path, options, console);
  print_path("report", saved.path, options, console);

  if (!record.failure) return saved.path ? 0 : static_cast<int>(ErrorKind::kRunFailed);
  if (record.failure->signal != 0) return kSignalExitBase + record.failure->signal;
  return static_cast<int>(record.failure->kind);
}

int dispatch(const Options& options) {
  Console console(options.progress);
  switch (options.action) {
    case Action::kRun:
      if (options.command == Command::kCompare) return run_compare(options, console);
      if (options.command == Command::kTune) return run_tune(options, console);
      return run_and_report(options, console);
    case Action::kListIo: list_io(options, console); break;
    case Action::kInfo: print_info(options, console); break;
    case Action::kVersion: print_version(options, console); break;
    case Action::kHelp: print(help_text(options.command)); break;
  }
  return 0;
}

}  // namespace

int run_command_line(const std::vector<std::string>& command_line) {
  try {
    return dispatch(parse_options(command_line));
  } catch (const std::exception& exception) {
    Console(ProgressMode::kOff).message("error", exception.what());
    const auto* error = dynamic_cast<const Error*>(&exception);
    return static_cast<int>(error != nullptr ? error->kind() : ErrorKind::kRunFailed);
  }
}

}  // namespace ort_runner
