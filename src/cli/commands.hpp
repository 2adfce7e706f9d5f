#pragma once

#include <string>
#include <vector>

#include "render/console.hpp"
#include "spec/options.hpp"

namespace ort_runner {

// Does what the command line asks, prints any error, and returns the exit code.
int run_command_line(const std::vector<std::string>& command_line);

// The commands that are not one measurement. Each prints its result, and returns the exit code.
int run_history(const Options& options, Console& console);
int show_reports(const Options& options, Console& console);
int run_suite(const Options& options, Console& console);
int run_compare(const Options& options, Console& console);  // of models, or of saved reports

}  // namespace ort_runner
