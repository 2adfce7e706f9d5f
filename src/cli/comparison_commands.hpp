#pragma once

#include "cli/command_line.hpp"
#include "render/console.hpp"

// Each measures, saves and prints, and returns the exit code.
namespace ort_runner {

int run_compare(const Options& options, Console& console);
int run_tune(const Options& options, Console& console);

}  // namespace ort_runner
