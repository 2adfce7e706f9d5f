#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/tensor.hpp"

namespace ort_runner {

// A worker gives each map as two tensors. This makes of a classifier's maps what its other export
// has: one tensor with a row for each. The keys go to `rest`.
std::vector<NamedTensor> with_maps_as_tensors(std::vector<NamedTensor> outputs);

// Decides which output stands for which of the reference's, and keeps to it in later data sets.
class OutputPairing {
 public:
  // For each of the reference's, its partner or null. Names decide first. The rest go by position
  // where that fits their shapes, and else by shape and then by the nearest values.
  std::vector<const NamedTensor*> partners(std::span<const NamedTensor> reference,
                                           std::span<const NamedTensor> actual);

 private:
  std::map<std::string, std::string> renamed_;
};

}  // namespace ort_runner
