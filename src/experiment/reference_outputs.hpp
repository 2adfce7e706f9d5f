#pragma once

#include "analysis/comparing/output_check.hpp"
#include "experiment/tensor_store.hpp"

namespace ort_runner {

// What the other cases are held against: the reference's outputs for one sample after another, and
// a survey of them all. Only one process runs at a time, so the outputs wait on disk.
struct ReferenceOutputs {
  explicit ReferenceOutputs(const std::filesystem::path& folder)
      : store(folder, "the reference's outputs") {}

  // A classifier's maps must be one tensor by now.
  void add(const std::vector<NamedTensor>& outputs) {
    survey.add(outputs);
    store.add(outputs);
  }

  TensorStore store;
  ReferenceSurvey survey;
};

}  // namespace ort_runner
