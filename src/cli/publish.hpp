#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/command_line.hpp"
#include "core/json.hpp"
#include "render/console.hpp"
#include "render/render.hpp"
#include "result/output_folder.hpp"
#include "result/record.hpp"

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

inline int exit_code_of(Cause cause) { return cause == Cause::kBadInput ? 2 : 1; }

int exit_code(const Json& report, bool is_saved, const std::optional<Failure>& failure);

}  // namespace ort_runner
