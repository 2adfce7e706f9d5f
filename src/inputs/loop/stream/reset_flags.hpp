#pragma once

#include "core/warning.hpp"
#include "inputs/loop/links.hpp"

// Inputs that switch a stream's state off, such as `is_first` or a mask of resets.
namespace ort_runner {

// Whether the input is one number for each stream, and only multiplies or picks other data.
bool only_gates(const StageGraph& stage, std::size_t input);

// Gives each generated flag the value at which the states are read, and warns of any state that
// stays unread.
void settle_reset_flags(const StageGraph& stage, const std::vector<Link>& states,
                        const InputSettings& settings, InputPlan& plan,
                        std::vector<Warning>& warnings);

}  // namespace ort_runner
