#pragma once

#include <functional>

#include "core/warning.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

// Plans the inputs of one call, as a plain run does.
using PlanOfCall = std::function<InputPlan(const InputSettings&)>;

// The data of a stream, with one data set for each chunk that --inputs or --input holds. `inputs`
// are those that the loop does not make.
InputPlan plan_chunks(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                      std::uint64_t available_bytes, std::vector<Warning>& warnings,
                      const PlanOfCall& plan_call);

}  // namespace ort_runner
