#pragma once

#include "cli/options.hpp"

// Each measures, saves and prints, and returns the exit code.
namespace ort_runner {

int run_compare(const Options& options, Console& console);
int run_tune(const Options& options, Console& console);

}  // namespace ort_runner
