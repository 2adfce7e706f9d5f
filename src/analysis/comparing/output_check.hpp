#pragma once

#include <span>

#include "result/comparison.hpp"

namespace ort_runner {

inline CheckedOutputs not_checked(std::string why) {
  return {.check = {"baseline", std::move(why)}};
}

// An element matches if |actual - reference| <= atol + rtol * |reference|. Where a tolerance is not
// given, it follows from the precision and the reference's largest value; integers must be equal.
// Outputs are paired by name, and the rest by position if both sides have as many.
CheckedOutputs check_outputs(std::span<const NamedTensor> reference,
                             std::span<const NamedTensor> actual, Precision precision,
                             const Tolerances& given);

}  // namespace ort_runner
