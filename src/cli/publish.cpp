#include "cli/publish.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "core/error.hpp"
#include "core/json_fields.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"
#include "render/sections/run_sections.hpp"
#include "result/json_text.hpp"

namespace ort_runner {
namespace {

constexpr int kGateFailed = 3;
constexpr int kSignalExitBase = 128;

// On stdout, unless that is reserved for another format.
void print_path(std::string_view label, const Json& path, bool is_human, Console& console) {
  if (path.is_null()) return;
  if (!is_human) return console.message(label, path.get<std::string>());
  print(fmt::format("{}: {}\n", label, printable(path.get<std::string>())));
}

}  // namespace

void print(std::string_view text) {
  // A reader that has gone, such as `head` or a closed terminal, is not this program's failure.
  if (!write_all(STDOUT_FILENO, text) && errno != EPIPE && errno != EIO) {
    throw run_failed("cannot write to standard output: {}", system_reason());
  }
}

bool wants_colour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  return ::isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

bool publish(const Json& report, const std::string& stem, const OutputFolder& folder,
             const Options& options, Console& console, std::size_t warnings_shown) {
  const std::string text = json_text(report);
  Json path;
  try {
    path = folder.save_report(stem, text).string();
  } catch (const Error& error) {
    console.message("error", error.what());
  }
  const bool is_run = report.at("kind") == "run";
  const bool is_human = options.format == Format::kHuman;
  for (const Json& warning : std::span(list_at(report, "warnings")).subspan(warnings_shown)) {
    if (is_run && is_human && is_shown_beside_figures(string_at(warning, "code"))) continue;
    console.message("warning", string_at(warning, "message"));
  }
  if (options.format == Format::kJson) {
    print(text);
  } else {
    print(render(report, {options.format, wants_colour(), true}));
  }
  if (const Json& error = report.at("error"); !error.is_null()) {
    const std::string phase = fmt::format(" [phase: {}]", string_at(error, "phase"));
    console.message("error", string_at(error, "message") + (is_run ? phase : ""));
  }
  print_gates(report, console);
  print_path("profile", optional_at(report, "profile_path"), is_human, console);
  print_path("report", path, is_human, console);
  return !path.is_null();
}

void print_gates(const Json& report, Console& console) {
  for (const Json& failure : report.at("gate_failures")) {
    console.message("gate", failure.get<std::string>());
  }
}

int exit_code(const Json& report, bool is_saved, const std::optional<Failure>& failure) {
  if (failure && failure->signal != 0) return kSignalExitBase + failure->signal;
  if (failure) return exit_code_of(failure->cause);
  if (report.at("status") != "ok" || !is_saved) return exit_code_of(Cause::kOther);
  return report.at("gate_failures").empty() ? 0 : kGateFailed;
}

}  // namespace ort_runner
