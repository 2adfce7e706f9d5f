#pragma once

#include "result/comparison.hpp"

// What sets the cases of a comparison apart.
namespace ort_runner {

std::vector<Difference> differing_settings(const Cases& cases);

// The usual reasons for a gap that is no property of the model, and for doubting a ratio.
std::vector<Warning> likely_causes(const Cases& cases);

// For each group of cases that differ in one size alone: how time and memory grow with it.
std::vector<Sweep> size_sweeps(const Cases& cases);

// For each profiled case, its operator types against the baseline's, the largest change first.
std::vector<OperatorDifferences> operator_differences(const Cases& cases);

}  // namespace ort_runner
