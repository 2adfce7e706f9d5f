#pragma once

#include <set>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/warning.hpp"

// What sets the cases of a comparison apart. Each case is an item of a report's "cases".
namespace ort_runner {

// Whatever their names and order.
std::multiset<Json> input_shapes(const Json& one_case);

// [{setting, values}], with one value for each case.
Json differing_settings(const Json& cases);

// The usual reasons for a gap that is no property of the model, and for doubting a ratio.
std::vector<Warning> likely_causes(const Json& cases);

// For each group of cases that differ in one size alone: how time and memory grow with it.
Json size_sweeps(const Json& cases);

// For each profiled case, its operator types against the baseline's, the largest change first.
Json operator_differences(const Json& cases);

}  // namespace ort_runner
