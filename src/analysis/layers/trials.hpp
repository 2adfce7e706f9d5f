#pragma once

#include "model/conversion/conversion.hpp"

namespace ort_runner {

// Models with some units converted, on a few samples. Errors are as OutputDistance gives them.
class SpliceTrials {
 public:
  virtual ~SpliceTrials() = default;

  // Against the reference.
  virtual double error_of(const Converted& model) = 0;

  virtual double error_between(const Converted& from, const Converted& to) = 0;
};

}  // namespace ort_runner
