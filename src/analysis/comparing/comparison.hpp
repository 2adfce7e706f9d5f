#pragma once

#include "analysis/statistics/ratio.hpp"
#include "result/comparison.hpp"

namespace ort_runner {

// Their worst status, and all their warnings. Each part comes with its name.
Outcome outcome_of_parts(const std::vector<std::pair<std::string, const Outcome*>>& parts);

// The same for cases. The likely causes of a gap between them come first among the warnings.
Outcome outcome_of_cases(const Cases& cases);

// All that follows from measured cases. The first is the baseline.
Comparison comparison_of(Cases cases, const CompareSettings& settings);

// The cases are the defaults and, if the search had one, its winner.
Comparison tuning_of(Cases cases, std::vector<SettingTrial> trials,
                     const CompareSettings& settings);

// What sets the cases of a comparison apart.
std::vector<Difference> differing_settings(const Cases& cases);

// The usual reasons for a gap that is no property of the model, and for doubting a ratio.
std::vector<Warning> likely_causes(const Cases& cases);

// For each group of cases that differ in one size alone: how time and memory grow with it.
std::vector<Sweep> size_sweeps(const Cases& cases);

// For each profiled case, its operator types against the baseline's, the largest change first.
std::vector<OperatorDifferences> operator_differences(const Cases& cases);

// A comparison's answer, in one sentence.
std::string compare_conclusion(const Cases& cases, double margin);
std::string tune_conclusion(const Comparison& tuning);

enum class Rounds : std::uint8_t { kInterleaved, kSeparate };

// Each rival's first token, decoding and tokens against the baseline's, prompt by prompt.
void add_generation_ratios(Cases& cases, Rounds rounds);

// Load that slowed only the earlier of two runs would hide a slowdown.
Warning busy_baseline_warning();

// Of each data set, a time that few samples beat. Neighbours that no reading shows, such as another
// virtual machine on the same core, move this less than p50.
std::map<std::size_t, double> fastest_times(const Run& run);

// Compares runs that were not interleaved. Each case brings its label, flags and run.
Comparison compare_saved_runs(Cases cases, const CompareSettings& settings, const Limits& limits);

// Statements that give an app the session options of this run.
SessionCode session_code(const Config& config);

}  // namespace ort_runner
