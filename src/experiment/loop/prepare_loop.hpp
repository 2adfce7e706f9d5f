#pragma once

#include "spec/plan.hpp"

// The steps of prepare() that are about stages, state and media. They throw as it does.
namespace ort_runner {

void plan_as_loop(Plan& plan, const Plan* baseline);

// It also sets the rate of --paced.
void find_media(Plan& plan);

// The inputs of the last stage in one call, as far as their shapes are known.
InputPlan plan_of_one_call(const Plan& plan);

}  // namespace ort_runner
