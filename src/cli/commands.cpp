#include "cli/commands.hpp"

#include <filesystem>

#include "analysis/run/run_result.hpp"
#include "cli/command_line.hpp"
#include "cli/host/host.hpp"
#include "cli/measuring.hpp"
#include "cli/preparing/preparing.hpp"
#include "cli/publish.hpp"
#include "core/text.hpp"
#include "experiment/prepare.hpp"
#include "experiment/probe.hpp"
#include "platform/interrupts.hpp"
#include "platform/machine/device.hpp"
#include "render/render.hpp"
#include "result/json/result_json.hpp"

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
  Plan plan{.measured = made_ready(options.measured, options)};
  read_files(plan);
  std::optional<std::string> problem;
  try {
    plan_timed_case(plan);
  } catch (const Error& error) {
    // The list is what the user needs in order to mend the flags.
    problem = fmt::format("a run would stop here: {}", error.what());
  }
  for (const Warning& warning : plan.warnings) console.message("warning", warning.message);
  if (problem) console.message("warning", *problem);
  Signature signature = signature_of(plan);
  for (const StageModel& stage : plan.files.stages) {
    const auto folder = std::filesystem::path(stage.model.file.path).parent_path();
    for (const ModelFile& data : stage.model.external_data) {
      signature.external_data.push_back(
          std::filesystem::path(data.path).lexically_relative(folder).generic_string());
    }
  }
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
        {kHistory, run_history},     {kOptimize, measure_and_publish}};
    return commands.at(options.command)(options, console);
  }
  return 0;
}

int run_words(Words words) {
  const std::string first = words.size() > 1 ? words[1] : "";
  if (first == kTableFlag) {
    print_table_of_devices({words.begin() + 2, words.end()});
    return 0;
  }
  std::optional<Host> host = Host::of_this_process(first == kPlanFlag);
  if (first != kPlanFlag) return dispatch(parse_options(words, {.host = host ? &*host : nullptr}));
  words.erase(words.begin() + 1);
  plan_for_host(words, host.value());
  return 0;
}

}  // namespace

int run_command_line(const std::vector<std::string>& command_line) {
  try {
    return run_words(command_line);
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
