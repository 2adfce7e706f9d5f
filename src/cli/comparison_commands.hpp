#pragma once

#include "cli/measuring.hpp"

namespace ort_runner {

Measured measure_comparison(const Options& options, const OpenLab& open_lab);
Measured measure_tuning(const Options& options, const OpenLab& open_lab);

// Of models or of saved reports. Saves and prints the result, and returns the exit code.
int run_compare(const Options& options, Console& console);

}  // namespace ort_runner
