#pragma once

#include "inputs/samples/sample_set.hpp"
#include "inputs/samples/token_model.hpp"

namespace ort_runner {

// Each sample has its tokens first, without their padding. Each token's label is the next token.
// Reads them all once, and throws if one does not suit the model.
std::unique_ptr<SampleSet> open_token_samples(const Words& paths, const TokenModel& model,
                                              const InputSettings& settings,
                                              std::vector<Warning>& warnings);

}  // namespace ort_runner
