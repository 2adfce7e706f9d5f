#include "cli/commands.hpp"

#include "analysis/limits.hpp"
#include "cli/comparison_commands.hpp"
#include "cli/publish.hpp"
#include "core/text.hpp"
#include "experiment/prepare.hpp"
#include "experiment/probe.hpp"
#include "experiment/run.hpp"
#include "model/model_file.hpp"
#include "platform/interrupts.hpp"
#include "platform/machine/device.hpp"
#include "render/sections/info_text.hpp"
#include "report/model_json.hpp"
#include "report/run_report.hpp"
#include "report/system_json.hpp"
#include "result/json_text.hpp"
#include "result/saved_report.hpp"

namespace ort_runner {
namespace {

void print_version(const Options& options, Console& console) {
  print("ort_runner " ORT_RUNNER_VERSION "\n");
  try {
    const RuntimeInfo runtime = probe_runtime(options.measured, console);
    print(printable(fmt::format("{} {} ({})", runtime.name, runtime.version, runtime.path)) + '\n');
  } catch (const Error& error) {
    if (options.given_flags.contains("--ort-dylib") || options.given_flags.contains("--engine"))
      throw;
    console.message("warning", error.what());
  }
}

void print_info(const Options& options, Console& console) {
  const auto show = [&](const Json& info) {
    print(options.format == Format::kJson ? json_text(info) : info_text(info));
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
  std::optional<std::string> problem;
  try {
    plan = plan_for(model, options.measured.inputs, warnings);
  } catch (const Error& error) {
    // The list is what the user needs in order to mend the flags.
    problem = fmt::format("a run would stop here: {}", error.what());
  }
  for (const Warning& warning : warnings) console.message("warning", warning.message);
  if (problem) console.message("warning", *problem);
  const Json signature = signature_json(model, plan);
  print(options.format == Format::kJson ? json_text(signature) : signature_text(signature));
}

int run_and_report(const Options& options, Console& console) {
  Record record = prepare(options.measured);
  const OutputFolder folder(options.output_dir, options.measured.profile);
  const Schedule& schedule = options.measured.schedule;
  if (schedule.cooldown_s > 0 && schedule.processes == 1) {
    record.warnings.push_back(
        {"unused_flag", "--cooldown has no effect without --repeat, compare or tune."});
  }
  for (const Warning& warning : record.warnings) console.message("warning", warning.message);
  const std::size_t warnings_shown = record.warnings.size();
  defer_interrupts();
  measure(record, folder, console);
  finish_repeats(record, console);

  const Json report = run_report(record, options.command_line);
  const bool is_saved = publish(report, report_stem(options.measured.model, record.started), folder,
                                options, console, warnings_shown);
  return exit_code(report, is_saved, record.failure);
}

// Gates that are given here replace those of the run.
void apply_limits(const Limits& limits, Json& report) {
  if (report.at("kind") == "run") {
    report["gate_failures"] = limit_failures(report, limits);
    return;
  }
  for (Json& one_case : report.at("cases")) {
    const bool counts =
        !report.contains("best") || one_case.at("label") == report["best"].at("label");
    one_case["gate_failures"] = counts ? limit_failures(one_case, limits) : Json::array();
  }
  report["gate_failures"] = limit_failures_of_cases(report.at("cases"));
}

int show_report(const Options& options, Console& console) {
  if (options.reports.size() != 1) {
    throw bad_input("show takes one report, as in `ort_runner show reports/NAME.json`{}",
                    options.reports.empty() ? "" : "; compare takes several");
  }
  const std::string& path = options.reports.front();
  const Limits& limits = options.measured.limits;
  const bool has_limits = limits.p50_ms || limits.p99_ms || limits.memory_bytes;
  Json report = read_report(path);
  try {
    if (has_limits) apply_limits(limits, report);
    // These two take whatever is there, so the human format has to find out what is missing.
    if (options.format == Format::kJson || options.format == Format::kCsv) render(report);
    print(render(report, {options.format, wants_colour()}));
  } catch (const Json::exception& error) {
    throw bad_input("the report '{}' was changed after it was saved, or is not ort_runner's: {}",
                    path, error.what());
  }
  if (!has_limits) return 0;
  print_gates(report, console);
  if (report.at("status") != "ok") throw run_failed("the run did not finish, so it meets no gate");
  return exit_code(report, true, std::nullopt);
}

int dispatch(const Options& options) {
  Console console(options.progress);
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
        {kRun, run_and_report}, {kCompare, run_compare}, {kTune, run_tune}, {kShow, show_report}};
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
    const auto* error = dynamic_cast<const Error*>(&exception);
    return exit_code_of(error != nullptr ? error->cause() : Cause::kOther);
  }
}

}  // namespace ort_runner
