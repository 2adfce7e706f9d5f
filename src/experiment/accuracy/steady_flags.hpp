#pragma once

#include "inputs/samples/sample_set.hpp"

namespace ort_runner {

// The inputs that could reset a stream's state and are the same in every chunk, with their values.
KeyValues steady_flags(const ModelInfo& model, SampleSet& chunks);

}  // namespace ort_runner
