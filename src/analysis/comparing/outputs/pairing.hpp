#pragma once

#include <list>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/comparing/outputs/column_order.hpp"
#include "core/tensor.hpp"

namespace ort_runner {

// A worker gives each map as two tensors. This makes of a classifier's maps what its other export
// has: one tensor with a row for each. The keys go to `rest`.
std::vector<NamedTensor> with_maps_as_tensors(std::vector<NamedTensor> outputs);

// Of a partner that holds labels: whether the scores beside them pick another class than the
// reference's do in this row.
bool has_another_winner(const NamedTensor& labels, std::size_t row);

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
  void tie_labels_to_scores(std::span<const NamedTensor> reference,
                            std::span<const NamedTensor*> found);

  std::map<std::string, std::string> renamed_;
  std::map<std::string, ColumnOrder> column_orders_;
  std::list<NamedTensor> copies_;
};

}  // namespace ort_runner
