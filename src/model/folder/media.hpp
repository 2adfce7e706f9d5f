#pragma once

#include "spec/input_plan.hpp"
#include "spec/model_set.hpp"

namespace ort_runner {

// What one call or generation covers: by the flags, or else where the model's metadata or
// configuration leaves no doubt. Throws if --sample-rate does not suit the model.
std::optional<Media> media_of(const ModelSet& set, const LoopSettings& settings,
                              const InputPlan& plan);

}  // namespace ort_runner
