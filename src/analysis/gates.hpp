#pragma once

#include "result/result.hpp"

// The gates, which are the same for a run that was just measured and for a saved one.
namespace ort_runner {

// A line for each gate that is not met. A figure that is missing meets none.
Words limit_failures(const Run& run, const Limits& limits);

// Those of its cases, each with its label, and those of its own --fail-... flags.
void apply_gates(Comparison& comparison);

// Replaces the gates of a saved report.
void apply_limits(const Limits& limits, Result& result);

}  // namespace ort_runner
