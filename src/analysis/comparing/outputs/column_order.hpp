#pragma once

#include <vector>

#include "core/tensor.hpp"

namespace ort_runner {

// A map is sorted by its keys, and its tensor export has no keys to sort by. This finds the one
// order of columns that fits all rows so far.
class ColumnOrder {
 public:
  // `actual` with its columns where the reference has them. Both are floats of one shape [N, C].
  Tensor aligned(const Tensor& reference, const Tensor& actual);

 private:
  void choose_order();

  std::vector<std::size_t> order_;  // for each column of the reference, the case's
  std::vector<double> distances_;   // between each two such columns
};

}  // namespace ort_runner
