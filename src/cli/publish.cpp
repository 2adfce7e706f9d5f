#include "cli/publish.hpp"

#include <algorithm>
#include <cstdlib>

#include "platform/file.hpp"
#include "platform/process.hpp"
#include "render/render.hpp"
#include "result/json/result_json.hpp"
#include "spec/hub_name.hpp"

namespace ort_runner {
namespace {

constexpr int kGateFailed = 3;

}  // namespace

void print(std::string_view text) {
  if (!write_to(Stream::kOut, text)) {
    throw run_failed("cannot write to standard output: {}", system_reason());
  }
}

bool wants_colour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  return is_terminal(Stream::kOut) && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

Publisher::Publisher(const Options& options, Console& console, bool with_traces)
    : options_(options), console_(console) {
  if (options.report_path) file_.emplace(*options.report_path, options);
  if (!file_ || with_traces || options.output_dir) folder_.emplace(options.output_dir, with_traces);
}

// What cannot go to --report's file goes to reports/.
Publisher::Saved Publisher::save(const std::string& stem, std::string_view text) const {
  try {
    if (file_) {
      file_->save(text);
      return {options_.report_path};
    }
  } catch (const std::exception& error) {
    console_.message("error", fmt::format("--report: {}. It goes to reports/.", error.what()));
  }
  try {
    const OutputFolder folder = folder_ ? *folder_ : OutputFolder(options_.output_dir, false);
    return {folder.save_report(stem, text).string(), !file_};
  } catch (const Error& error) {
    console_.message("error", error.what());
    return {.is_as_asked = false};
  }
}

std::vector<Warning> Publisher::warn_early(std::vector<Warning> warnings) const {
  std::erase_if(warnings, [&](const Warning& warning) {
    return options_.format == Format::kHuman && warning.code.place() != Beside::kNothing;
  });
  for (const Warning& warning : warnings) console_.message("warning", warning.message);
  return warnings;
}

// On a terminal the headline comes first, then the warnings that the text lacks, then the figures.
void Publisher::print_with_warnings(const Result& result, std::string_view text,
                                    const std::vector<Warning>& warned) const {
  const bool is_human = options_.format == Format::kHuman;
  const std::size_t headline_size = is_human ? text.find("\n\n") + 2 : 0;
  console_.clear();
  print(text.substr(0, headline_size));
  // A script that keeps stderr apart finds all of a comparison's warnings there.
  const bool may_leave_out = is_human && (result.run() != nullptr || streams_are_joined());
  for (const Warning& warning : result.outcome().warnings) {
    if (std::ranges::find(warned, warning) != warned.end()) continue;
    if (!may_leave_out || !(is_in_live_text(result, warning) || warning.code.is("gate_undecided")))
      console_.message("warning", warning.message);
  }
  print(text.substr(headline_size));
}

int Publisher::publish(Kind kind, Result::Body body, const std::optional<Failure>& failure,
                       const std::vector<Warning>& warned) const {
  const Result result{kSchemaVersion,
                      kind,
                      utc_text(started_, "%Y-%m-%dT%H:%M:%SZ"),
                      options_.command_line,
                      std::move(body),
                      options_.tags};
  const bool is_run = kind == Kind::kRun;
  const std::string text = json_text(result);
  const bool is_typed = is_run && !is_hub_name(options_.measured.model);
  const std::string& model =
      is_typed ? options_.measured.model : result.first_run().model.file.path;
  const std::string stem =
      report_stem(result.suite() != nullptr ? result.suite()->file : model, started_);
  const auto [path, is_saved] = save(is_run ? stem : name_of(kind) + "-" + stem, text);
  const bool is_human = options_.format == Format::kHuman;
  const Outcome& outcome = result.outcome();
  print_with_warnings(result,
                      options_.format == Format::kJson
                          ? text
                          : render(result, {options_.format, wants_colour(), true}),
                      warned);
  if (const auto& error = outcome.error) {
    console_.message("error",
                     error->message + (is_run ? fmt::format(" [phase: {}]", error->phase) : ""));
  }
  const int gate_code = report_gates(outcome, options_.format, console_);
  for (const auto& [label, file] :
       {std::pair("profile", is_run ? result.run()->profile_path : std::nullopt),
        {"report", path}}) {
    // On stdout, unless that is reserved for another format.
    if (file)
      is_human ? print(fmt::format("{}: {}\n", label, printable(*file)))
               : console_.message(label, *file);
  }
  if (failure)
    return failure->signal != 0 ? kSignalExitBase + failure->signal
                                : exit_code_of(failure->error.cause());
  return outcome.status != Status::kOk || !is_saved ? exit_code_of(Cause::kOther) : gate_code;
}

int report_gates(const Outcome& outcome, Format format, Console& console) {
  if (format != Format::kHuman || !streams_are_joined()) {
    for (const std::string& failure : outcome.gate_failures) console.message("gate", failure);
  }
  return outcome.gate_failures.empty() ? 0 : kGateFailed;
}

}  // namespace ort_runner
