#include "cli/publish.hpp"

#include <cstdlib>

#include "platform/file.hpp"
#include "platform/process.hpp"
#include "render/render.hpp"
#include "result/result_json.hpp"

namespace ort_runner {
namespace {

constexpr int kGateFailed = 3;
constexpr int kSignalExitBase = 128;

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

int Publisher::publish(Kind kind, std::variant<Run, Comparison> body,
                       const std::optional<Failure>& failure, std::size_t warnings_shown) const {
  const Result result{kSchemaVersion, kind, utc_text(started_, "%Y-%m-%dT%H:%M:%SZ"),
                      options_.command_line, std::move(body)};
  const bool is_run = kind == Kind::kRun;
  const std::string text = json_text(result);
  std::optional<std::string> path;
  try {
    const std::string stem = report_stem(
        is_run ? options_.measured.model : result.first_run().model.file.path, started_);
    path = folder_.save_report(is_run ? stem : name_of(kind) + "-" + stem, text);
  } catch (const Error& error) {
    console_.message("error", error.what());
  }
  const bool is_human = options_.format == Format::kHuman;
  const Outcome& outcome = result.outcome();
  for (const Warning& warning : std::span(outcome.warnings).subspan(warnings_shown)) {
    if (!is_run || !is_human || warning.code.place() == Beside::kNothing)
      console_.message("warning", warning.message);
  }
  print(options_.format == Format::kJson ? text
                                         : render(result, {options_.format, wants_colour(), true}));
  if (const auto& error = outcome.error) {
    console_.message("error",
                     error->message + (is_run ? fmt::format(" [phase: {}]", error->phase) : ""));
  }
  const int gate_code = report_gates(outcome, console_);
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
  return outcome.status != Status::kOk || !path ? exit_code_of(Cause::kOther) : gate_code;
}

int report_gates(const Outcome& outcome, Console& console) {
  for (const std::string& failure : outcome.gate_failures) console.message("gate", failure);
  return outcome.gate_failures.empty() ? 0 : kGateFailed;
}

}  // namespace ort_runner
