#pragma once

#include <optional>
#include <string>

#include "analysis/comparing/output_check.hpp"
#include "experiment/lab.hpp"
#include "experiment/output_store.hpp"
#include "result/record.hpp"

namespace ort_runner {

// Holds each case's outputs on every data set against the expected ones, or else the baseline's.
class OutputJudge {
 public:
  OutputJudge(const CompareSettings& settings, const Lab& lab) : settings_(settings), lab_(&lab) {}

  // The baseline comes first, with no `baseline`.
  CheckedOutputs check(Worker& worker, const Plan& plan, const Plan* baseline);

 private:
  void keep_outputs(Worker& worker, const Plan& baseline);
  CheckedOutputs against_expected(Worker& worker, const Plan& plan, Precision precision) const;
  CheckedOutputs against_baseline(Worker& worker, const Plan& plan, const Plan& baseline,
                                  Precision precision) const;
  void show_wait(double start) const;

  CompareSettings settings_;
  const Lab* lab_;
  ReferenceSurvey survey_;
  std::optional<OutputStore> baseline_outputs_;
  std::string why_none_ = "the baseline gave no outputs";
};

}  // namespace ort_runner
