#pragma once

#include <span>
#include <vector>

#include "core/tensor.hpp"

namespace ort_runner {

// A bounded part of a model's outputs on a few samples. The same elements are kept of each model.
class OutputSketch {
 public:
  // Of one sample.
  void add(std::span<const NamedTensor> outputs);

  // The power of the difference between two models over that of this one, as the mean of the
  // outputs: 0.01 is an SQNR of 20 dB. Infinite if only one of the two has a finite value
  // somewhere. Whole numbers count only if there are no others, and then as equal or not.
  double error_between(const OutputSketch& a, const OutputSketch& b) const;

 private:
  struct Part {
    bool holds_floats = false;
    std::size_t count = 0;  // of the whole output
    std::vector<float> values;
  };

  struct Sums {
    double signal = 0;
    double noise = 0;

    void add(const Part& scale, const Part& a, const Part& b);
  };

  std::vector<std::vector<Part>> samples_;
};

}  // namespace ort_runner
