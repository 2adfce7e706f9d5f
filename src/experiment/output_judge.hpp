#pragma once

#include <optional>
#include <string>
#include <vector>

#include "result/record.hpp"
#include "spec/comparison.hpp"
#include "worker/worker.hpp"

namespace ort_runner {

// Holds each case's outputs against the expected ones, or else the baseline's.
class OutputJudge {
 public:
  explicit OutputJudge(const CompareSettings& settings) : settings_(settings) {}

  // The baseline comes first, with no `baseline`. The result is about the first data set that does
  // not match, or else the very first.
  OutputCheck check(Worker& worker, const Record& record, const Record* baseline);

 private:
  void keep_outputs(Worker& worker, const Record& baseline);
  OutputCheck check_set(Worker& worker, const Record& record, const Record* baseline,
                        std::size_t set) const;

  CompareSettings settings_;
  std::vector<std::vector<NamedTensor>> baseline_outputs_;  // by data set
  std::string why_none_ = "the baseline gave no outputs";
};

}  // namespace ort_runner
