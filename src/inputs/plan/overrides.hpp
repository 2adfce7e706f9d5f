#pragma once

#include "spec/input_plan.hpp"

namespace ort_runner {

// Applies --input, --value and --range, and refuses those that do not suit their input. A file or a
// list of values also settles a shape, which is added to `settings`. Returns which inputs were set.
std::vector<bool> apply_overrides(InputSettings& settings, std::vector<PlannedInput>& inputs);

// Refuses a list of values that fills neither the input nor its last axis.
void check_value_count(const PlannedInput& input);

}  // namespace ort_runner
