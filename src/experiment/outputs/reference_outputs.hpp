#pragma once

#include "analysis/judge/judge.hpp"
#include "experiment/outputs/tensor_store.hpp"
#include "spec/plan.hpp"

namespace ort_runner {

// A sample's TaskFacts::mask_input. `inputs` makes the sample, if it is needed.
std::optional<Tensor> mask_for(const Reference& known, const auto& inputs) {
  if (!known.facts.mask_input || known.heads.empty()) return std::nullopt;
  DataSet all = inputs();
  const auto mask = std::ranges::find(all, *known.facts.mask_input, &NamedTensor::name);
  return mask != all.end() ? std::optional(std::move(mask->tensor)) : std::nullopt;
}

// A task reads one picture at a time, so the outputs for a batch of given pictures are taken apart.
// Any others stay whole.
std::vector<std::vector<NamedTensor>> by_picture(const Plan& plan, std::size_t set,
                                                 std::vector<NamedTensor> outputs);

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

  TensorStore store;
  Reference known;
};

}  // namespace ort_runner
