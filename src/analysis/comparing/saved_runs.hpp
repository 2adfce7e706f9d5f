#pragma once

#include "result/comparison.hpp"

namespace ort_runner {

// Compares runs that were not interleaved. Each case brings its label, flags and run.
Comparison compare_saved_runs(Cases cases, const CompareSettings& settings, const Limits& limits);

}  // namespace ort_runner
