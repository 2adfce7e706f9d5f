#pragma once

#include <optional>
#include <string>

#include "experiment/lab.hpp"
#include "experiment/outputs/output_pass.hpp"
#include "experiment/outputs/reference_outputs.hpp"
#include "result/record.hpp"

namespace ort_runner {

// Holds each case's outputs on every data set against the expected ones, or else the baseline's.
// A stream's are held against them in every call.
class OutputJudge {
 public:
  OutputJudge(const CompareSettings& settings, const Lab& lab, std::size_t expected_cases = 2)
      : settings_(settings),
        lab_(&lab),
        case_budget_s_(settings.time_budget_s / static_cast<double>(expected_cases)),
        kept_(lab.scratch) {}

  // The baseline comes first, with no `baseline`.
  CheckedOutputs check(Worker& worker, const Plan& plan, const Plan* baseline);

 private:
  void keep_outputs(Worker& worker, const Plan& baseline);
  CheckedOutputs against_expected(Worker& worker, const Plan& plan, const Standard& standard) const;
  CheckedOutputs against_baseline(Worker& worker, const Plan& plan, const Plan& baseline,
                                  const Standard& standard);
  void keep_further_calls(OutputPass& pass, double start);
  CheckedOutputs against_stream(Worker& worker, const Plan& plan, const Plan& baseline,
                                Judge& judge);
  Standard standard_for(const Plan& plan, const Plan& baseline) const;
  void show_wait(double start) const;

  CompareSettings settings_;
  const Lab* lab_;
  double case_budget_s_;
  ReferenceOutputs kept_;
  std::size_t kept_calls_ = 0;
  std::optional<std::string> why_none_kept_ = "the baseline gave no outputs";
};

}  // namespace ort_runner
