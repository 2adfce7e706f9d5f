#pragma once

#include "result/accuracy.hpp"
#include "result/result.hpp"
#include "result/run.hpp"

// The gates, which are the same for a run that was just measured and for a saved one.
namespace ort_runner {

// The outcome of --fail-if-slower for the ratio of a case, or of one of its shapes.
GateOutcome speed_outcome(const auto& judged, double allowed) {
  if (judged.ratio_low > 1 && judged.ratio > 1 + allowed) return GateOutcome::kFailed;
  return judged.ratio_high && judged.ratio_high <= 1 + allowed ? GateOutcome::kPassed
                                                               : GateOutcome::kNotSettled;
}

// Whether further rounds would change nothing about --fail-if-slower, at any shape.
bool is_speed_clear(const ComparedCase& rival, double allowed);

// Such as "--fail-if-slower 5%" and "--fail-if-larger 10%".
std::string speed_flag(double allowed);
std::string size_flag(double allowed);
std::string agreement_flag(double least);

// --fail-if-slower and --fail-if-larger, before any doubt about either run.
Gate speed_gate(const Run& baseline, const ComparedCase& rival, double allowed);
Gate size_gate(const Run& baseline, const ComparedCase& rival, double allowed);

inline constexpr const char* kLoadReason = "the machine was busy. Measure again when it is quiet";

// A gate that passed is not settled, if there is a reason.
void unsettle(Gate& gate, const std::optional<std::string>& reason);

// Adds a gate to those that came from the run's limits.
void add_gate(Gate gate, Run& run);

// Each of these replaces the outcome's gates, and its failures.
void apply_limits(const Limits& limits, Run& run);

// Its cases' gates, and its own --fail-... flags. In a tuning, only the best case counts.
void apply_gates(Comparison& comparison);

// Its cases' gates, and its own limits.
void apply_gates(Accuracy& accuracy);

// For a saved report. If the limits name no gate, the report's own gates stay, and become
// strict or lenient.
void apply_limits(const Limits& limits, Result& result, const AccuracyLimits& on_accuracy = {});

// The --max-... flags against one run's figures. A figure that is missing fails its gate.
std::vector<Gate> limit_gates(const Run& run, const Limits& limits);

// The report's limits against one candidate's figures.
std::vector<Gate> accuracy_gates(const Accuracy& accuracy, const AccuracyCase& one);

}  // namespace ort_runner
