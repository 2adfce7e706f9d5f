#pragma once

#include "analysis/judge/judge.hpp"
#include "experiment/tensor_store.hpp"

namespace ort_runner {

// What the other cases are held against: the reference's outputs for one sample after another, and
// what is known of them all. Only one process runs at a time, so the outputs wait on disk.
struct ReferenceOutputs {
  explicit ReferenceOutputs(const std::filesystem::path& folder)
      : store(folder, "the reference's outputs") {}

  // A classifier's maps must be one tensor by now.
  void add(const std::vector<NamedTensor>& outputs) {
    known.add(outputs);
    store.add(outputs);
  }

  bool wants_mask() const { return known.facts.mask_input && !known.heads.empty(); }

  std::optional<Tensor> mask_among(DataSet inputs) const {
    const auto mask =
        std::ranges::find(inputs, known.facts.mask_input.value_or(""), &NamedTensor::name);
    return mask != inputs.end() ? std::optional(std::move(mask->tensor)) : std::nullopt;
  }

  TensorStore store;
  Reference known;
};

}  // namespace ort_runner
