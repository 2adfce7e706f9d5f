#pragma once

#include <vector>

#include "spec/input_plan.hpp"

namespace ort_runner {

std::vector<NamedTensor> make_inputs(const std::vector<InputRecipe>& recipes);

}  // namespace ort_runner
