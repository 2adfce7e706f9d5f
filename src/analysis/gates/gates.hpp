#pragma once

#include "result/result.hpp"

// The gates, which are the same for a run that was just measured and for a saved one.
namespace ort_runner {

// Of --fail-if-slower, on the ratio of a case or of one of its shapes.
GateOutcome speed_outcome(const auto& judged, double allowed) {
  if (judged.ratio_low > 1 && judged.ratio > 1 + allowed) return GateOutcome::kFailed;
  return judged.ratio_high && judged.ratio_high <= 1 + allowed ? GateOutcome::kPassed
                                                               : GateOutcome::kNotSettled;
}

// Whether further rounds would change nothing about --fail-if-slower, at any shape.
bool is_speed_clear(const ComparedCase& rival, double allowed);

// With its limit, as a gate names it.
std::string speed_flag(double allowed);

// A gate that passed is not settled, if there is such a doubt.
void unsettle(Gate& gate, const std::optional<std::string>& doubt);

// One more than the run's limits gave it.
void add_gate(Gate gate, Run& run);

// Each of these replaces the outcome's gates, and its failures.
void apply_limits(const Limits& limits, Run& run);

// Those that its cases have, and its own --fail-... flags. In a tuning, only the best case counts.
void apply_gates(Comparison& comparison);

// Those that its cases have, and its own limits.
void apply_gates(Accuracy& accuracy);

// To a saved report. Limits that name no gate leave the report's own, and only make them strict.
void apply_limits(const Limits& limits, Result& result, const AccuracyLimits& on_accuracy = {});

}  // namespace ort_runner
