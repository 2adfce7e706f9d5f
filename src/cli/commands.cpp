#include "cli/commands.hpp"

#include "analysis/run/setup_results.hpp"
#include "cli/command_line.hpp"
#include "cli/comparison_commands.hpp"
#include "cli/history_command.hpp"
#include "cli/measuring.hpp"
#include "cli/publish.hpp"
#include "cli/show_command.hpp"
#include "cli/suite/suite_command.hpp"
#include "core/text.hpp"
#include "experiment/prepare.hpp"
#include "experiment/probe.hpp"
#include "platform/interrupts.hpp"
#include "platform/machine/device.hpp"
#include "render/sections/info_text.hpp"
#include "result/result_json.hpp"

namespace ort_runner {
namespace {

void print_version(const Options& options, Console& console) {
  print("ort_runner " ORT_RUNNER_VERSION "\n");
  try {
    const RuntimeInfo runtime = probe_runtime(options.measured, {console});
    print(printable(fmt::format("{} {} ({})", runtime.name, runtime.version, runtime.path)) + '\n');
  } catch (const Error& error) {
    if (options.given_flags.contains("--ort-dylib") || options.given_flags.contains("--engine"))
      throw;
    console.message("warning", error.what());
  }
}

void print_info(const Options& options, Console& console) {
  const auto show = [&](const Info& info) {
    print(options.format == Format::kJson ? json_text(info) : info_text(info));
  };
  std::optional<RuntimeInfo> runtime;
  try {
    runtime = probe_runtime(options.measured, {console});
  } catch (const Error&) {
    // The device is worth seeing most of all when its library is the wrong one.
    show({system_result(describe_device(), std::nullopt)});
    throw;
  }
  show({system_result(describe_device(), runtime), probe_providers(options.measured, {console})});
}

void list_io(const Options& options, Console& console) {
  Plan record{.measured = options.measured};
  read_files(record);
  std::optional<std::string> problem;
  try {
    plan_case(record);
  } catch (const Error& error) {
    // The list is what the user needs in order to mend the flags.
    problem = fmt::format("a run would stop here: {}", error.what());
  }
  for (const Warning& warning : record.warnings) console.message("warning", warning.message);
  if (problem) console.message("warning", *problem);
  const Signature signature = signature_of(record);
  print(options.format == Format::kJson ? json_text(signature) : signature_text(signature));
}

int dispatch(const Options& options) {
  Console console(options.progress);
  for (const std::string& doubt : options.doubts) console.message("warning", doubt);
  if ((options.list_io || options.info) && options.format != Format::kHuman &&
      options.format != Format::kJson) {
    throw bad_input("--list-io and --info have only the --output-format human and json");
  }
  if (options.help) {
    print(help_text(options.command));
  } else if (options.version) {
    print_version(options, console);
  } else if (options.info) {
    print_info(options, console);
  } else if (options.list_io) {
    list_io(options, console);
  } else {
    const std::map<Command, int (*)(const Options&, Console&)> commands{
        {kRun, measure_and_publish}, {kCompare, run_compare},          {kTune, measure_and_publish},
        {kShow, show_reports},       {kAccuracy, measure_and_publish}, {kSuite, run_suite},
        {kHistory, run_history}};
    return commands.at(options.command)(options, console);
  }
  return 0;
}

}  // namespace

int run_command_line(const std::vector<std::string>& command_line) {
  try {
    return dispatch(parse_options(command_line));
  } catch (const std::exception& exception) {
    Console(ProgressMode::kOff).message("error", exception.what());
    if (const auto* interrupt = dynamic_cast<const Interrupted*>(&exception)) {
      return kSignalExitBase + interrupt->signal();
    }
    const auto* error = dynamic_cast<const Error*>(&exception);
    return exit_code_of(error != nullptr ? error->cause() : Cause::kOther);
  }
}

}  // namespace ort_runner
