#pragma once

#include "analysis/comparing/output_check.hpp"
#include "experiment/tensor_store.hpp"

namespace ort_runner {

// What the other cases are held against: the reference's outputs for one sample after another, and
// a survey of them all. Only one process runs at a time, so the outputs wait on disk.
class ReferenceOutputs : private TensorStore {
 public:
  explicit ReferenceOutputs(const std::filesystem::path& folder)
      : TensorStore(folder, "the reference's outputs") {}

  // A classifier's maps must be one tensor by now.
  void add(const std::vector<NamedTensor>& outputs) {
    survey.add(outputs);
    TensorStore::add(outputs);
  }

  using TensorStore::clear;  // which leaves the survey as it is
  using TensorStore::leave_memory;
  using TensorStore::next;
  using TensorStore::rewind;
  using TensorStore::size;

  ReferenceSurvey survey;
};

}  // namespace ort_runner
