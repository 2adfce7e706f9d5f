#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/options.hpp"
#include "core/json.hpp"
#include "report/output_folder.hpp"

// Getting results to the user.
namespace ort_runner {

inline constexpr int kSignalExitBase = 128;

// To stdout.
void print(std::string_view text);

struct SavedReport {
  std::string text;
  std::optional<std::string> path;  // empty if it could not be saved; the console has said why
};

// Comes before anything is printed, since the terminal may be gone.
SavedReport save_report(const Json& report, const std::string& stem, const OutputFolder& folder,
                        Console& console);

// On stdout, unless that is reserved for JSON.
void print_path(std::string_view label, const std::optional<std::string>& path,
                const Options& options, Console& console);

}  // namespace ort_runner
