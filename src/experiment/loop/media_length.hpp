#pragma once

#include "spec/input_plan.hpp"
#include "spec/model_set.hpp"

namespace ort_runner {

// Finds how much of an encoder's window each given clip fills, by its padding and any mask.
void measure_clips(const ModelInfo& encoder, const InputPlan& inputs, Media& media);

}  // namespace ort_runner
