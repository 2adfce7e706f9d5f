#pragma once

#include "model/conversion/model_pair.hpp"

namespace ort_runner {

struct WeightLikeness {
  std::size_t compared = 0;
  std::size_t unrelated = 0;
};

// Holds the largest weight of each converted unit against the candidate's. Rounding and scaling
// leave the two correlated, and other training does not. A weight that the candidate has packed or
// padded is not compared.
WeightLikeness compare_weights(const ModelPair& pair);

}  // namespace ort_runner
