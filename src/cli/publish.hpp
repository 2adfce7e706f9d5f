#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/options.hpp"
#include "core/json.hpp"
#include "core/record.hpp"
#include "report/output_folder.hpp"

// Getting results to the user.
namespace ort_runner {

// To stdout.
void print(std::string_view text);

// On a terminal, unless NO_COLOR is set.
bool wants_colour();

// Saves the report and then prints it, in that order since the terminal may be gone. Returns
// whether it was saved. The first `warnings_shown` warnings came before the measurement.
bool publish(const Json& report, const std::string& stem, const OutputFolder& folder,
             const Options& options, Console& console, std::size_t warnings_shown = 0);

void print_gates(const Json& report, Console& console);

int exit_code(const Json& report, bool is_saved, const std::optional<Failure>& failure);

}  // namespace ort_runner
