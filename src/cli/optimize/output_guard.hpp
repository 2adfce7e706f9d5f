#pragma once

#include "experiment/optimize/delivery.hpp"
#include "spec/options.hpp"

namespace ort_runner {

// Throws unless the output can be written, and nothing but an earlier output would be lost. It
// makes the output's parent folder. `models` are the original and the user's copies.
void guard_output(const Delivery& delivery, const std::vector<const ModelSet*>& models,
                  const Options& options);

}  // namespace ort_runner
