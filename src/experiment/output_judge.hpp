#pragma once

#include <optional>
#include <string>
#include <vector>

#include "result/comparison.hpp"
#include "result/record.hpp"
#include "worker/worker.hpp"

namespace ort_runner {

// Holds each case's outputs against the expected ones, or else the baseline's.
class OutputJudge {
 public:
  explicit OutputJudge(const CompareSettings& settings) : settings_(settings) {}

  // The baseline comes first, with no `baseline`. The result is about the first data set that does
  // not match, or else the very first.
  CheckedOutputs check(Worker& worker, const Prepared& record, const Prepared* baseline);

 private:
  void keep_outputs(Worker& worker, const Prepared& baseline);
  CheckedOutputs check_set(Worker& worker, const Prepared& record, const Prepared* baseline,
                           std::size_t set) const;

  CompareSettings settings_;
  std::vector<std::vector<NamedTensor>> baseline_outputs_;  // by data set
  std::string why_none_ = "the baseline gave no outputs";
};

}  // namespace ort_runner
