#pragma once

#include <optional>
#include <string>

#include "experiment/lab.hpp"
#include "experiment/reference_outputs.hpp"
#include "result/record.hpp"

namespace ort_runner {

// Holds each case's outputs on every data set against the expected ones, or else the baseline's.
class OutputJudge {
 public:
  OutputJudge(const CompareSettings& settings, const Lab& lab)
      : settings_(settings), lab_(&lab), kept_(lab.scratch) {}

  // The baseline comes first, with no `baseline`.
  CheckedOutputs check(Worker& worker, const Plan& plan, const Plan* baseline);

 private:
  void keep_outputs(Worker& worker, const Plan& baseline);
  CheckedOutputs against_expected(Worker& worker, const Plan& plan, Precision precision) const;
  CheckedOutputs against_baseline(Worker& worker, const Plan& plan, const Plan& baseline,
                                  Precision precision);
  void show_wait(double start) const;

  CompareSettings settings_;
  const Lab* lab_;
  ReferenceOutputs kept_;
  std::optional<std::string> why_none_kept_ = "the baseline gave no outputs";
};

}  // namespace ort_runner
