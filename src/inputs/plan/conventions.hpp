#pragma once

#include "rules/demand.hpp"

namespace ort_runner {

// The values that inputs of this name usually have. The last resort, for what the graph cannot
// tell.
std::optional<Demand> convention_for(const InputRecipe& input,
                                     const std::vector<PlannedInput>& all);

// What an input that multiplies other data is likely to be, going by its type and shape.
std::optional<Demand> factor_for(const InputRecipe& input, Role role,
                                 const std::vector<PlannedInput>& all);

}  // namespace ort_runner
