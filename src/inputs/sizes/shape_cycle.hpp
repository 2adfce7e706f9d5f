#pragma once

#include <vector>

#include "spec/input_plan.hpp"

// Input shapes that take turns in one session, from a --dim with several sizes.
namespace ort_runner {

// Every combination of the sizes, with the last axis changing fastest. Empty without such a --dim.
std::vector<AxisSizes> cycled_sizes(const InputSettings& settings);

// The settings that make one shape of the cycle.
InputSettings settings_at(InputSettings settings, const AxisSizes& sizes);

// Makes `planned` the data set at `position` of the plan's cycle. Position 0 must be set first.
void set_cycled_shape(InputPlan& plan, std::size_t position, InputPlan planned);

}  // namespace ort_runner
