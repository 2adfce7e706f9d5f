#include "cli/publish.hpp"

#include <unistd.h>

#include <cerrno>

#include "core/error.hpp"
#include "core/text.hpp"
#include "report/json_text.hpp"
#include "system/file.hpp"

namespace ort_runner {

void print(std::string_view text) {
  // A reader that has gone, such as `head` or a closed terminal, is not this program's failure.
  if (!write_all(STDOUT_FILENO, text) && errno != EPIPE && errno != EIO) {
    throw run_failed("cannot write to standard output: {}", system_reason());
  }
}

SavedReport save_report(const Json& report, const std::string& stem, const OutputFolder& folder,
                        Console& console) {
  SavedReport saved{json_text(report)};
  try {
    saved.path = folder.save_report(stem, saved.text);
  } catch (const Error& error) {
    console.message("error", error.what());
  }
  return saved;
}

void print_path(std::string_view label, const std::optional<std::string>& path,
                const Options& options, Console& console) {
  if (path && options.json_output) console.message(label, *path);
  if (path && !options.json_output) print(fmt::format("{}: {}\n", label, printable(*path)));
}

}  // namespace ort_runner
