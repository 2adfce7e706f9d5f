#pragma once

#include "render/console.hpp"

namespace ort_runner {

// Measures, saves and prints, and returns the exit code.
int run_suite(const Options& options, Console& console);

}  // namespace ort_runner
