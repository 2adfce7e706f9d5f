#pragma once

#include "core/signature.hpp"
#include "spec/case.hpp"

namespace ort_runner {

// An input that has a default is fed only if a flag or an archive names it. Moves those to the end
// of the model's inputs.
void take_given_defaults(const InputSettings& settings, ModelInfo& model);

}  // namespace ort_runner
