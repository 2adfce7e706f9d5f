#pragma once

#include <cstdint>
#include <vector>

#include "core/error.hpp"
#include "core/input_plan.hpp"

namespace ort_runner {

// Decides the shape and source of every input, or refuses with the flag that would help.
// Allocates no tensor.
InputPlan plan_inputs(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                      std::uint64_t available_bytes, std::vector<Warning>& warnings);

}  // namespace ort_runner
