#pragma once

#include <list>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/tensor.hpp"

namespace ort_runner {

// A worker gives each map as two tensors. This makes of a classifier's maps what its other export
// has: one tensor with a row for each. The keys go to `rest`.
std::vector<NamedTensor> with_maps_as_tensors(std::vector<NamedTensor> outputs);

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

// Decides which output stands for which of the reference's, and keeps to it in later data sets.
class OutputPairing {
 public:
  // For each of the reference's, its partner or null. Names decide first. The rest go by position
  // where that fits their shapes, and else by shape and then by the nearest values. A partner may
  // be a copy that was made comparable, which lasts until the next call.
  std::vector<const NamedTensor*> partners(std::span<const NamedTensor> reference,
                                           std::span<const NamedTensor> actual);

 private:
  void align_maps(std::span<const NamedTensor> reference, std::span<const NamedTensor*> found);

  std::map<std::string, std::string> renamed_;
  std::map<std::string, ColumnOrder> column_orders_;
  std::list<NamedTensor> copies_;
};

}  // namespace ort_runner
