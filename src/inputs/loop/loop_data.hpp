#pragma once

#include "core/warning.hpp"
#include "spec/input_plan.hpp"

// The flags on inputs, where a plan holds only some of a model's inputs.
namespace ort_runner {

// Refuses a flag that names no input, or one in `supplied`, which says what the loop puts there.
// Warns of a --dim that names no axis.
void check_input_flags(const std::vector<ValueInfo>& all, const KeyValues& supplied,
                       const InputSettings& settings, std::vector<Warning>& warnings);

// Without the flags that name other inputs.
InputSettings settings_for(const std::vector<ValueInfo>& inputs, InputSettings settings);

// Skips repeats, and warnings of an unknown --dim, which may name an axis of another plan.
void add_plan_warnings(const std::vector<Warning>& added, std::vector<Warning>& warnings);

bool has_given_values(const std::string& input, const InputSettings& settings);

}  // namespace ort_runner
