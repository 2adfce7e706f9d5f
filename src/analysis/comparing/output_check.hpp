#pragma once

#include <map>
#include <span>

#include "analysis/comparing/outputs/output_tally.hpp"
#include "analysis/comparing/outputs/pairing.hpp"
#include "result/comparison.hpp"

// Outputs are checked in two passes over the data sets, each of which holds one set at a time: a
// survey of the reference, and then a check of each case. docs/reference/outputs.md has the rules.
namespace ort_runner {

inline CheckedOutputs not_checked(std::string why) {
  return {.check = {"baseline", std::move(why)}};
}

class ReferenceSurvey {
 public:
  void add(std::span<const NamedTensor> outputs);

  // Of two inferences on the same inputs. An output that does not match itself is random.
  void add_repeat(std::span<const NamedTensor> first, std::span<const NamedTensor> again,
                  Precision precision, const Tolerances& given);

  OutputSurvey of(const std::string& name) const;

 private:
  std::map<std::string, OutputSurvey> outputs_;
};

class OutputChecker {
 public:
  // `precision` is the lower of the two sides'. The survey must outlive this.
  OutputChecker(const ReferenceSurvey& survey, Precision precision, const Tolerances& given)
      : survey_(&survey), precision_(precision), given_(given) {}

  // Returns whether that set is a mismatch on its own.
  bool add(std::size_t set, std::span<const NamedTensor> reference,
           std::span<const NamedTensor> actual);

  // Over the sets so far.
  CheckedOutputs result() const;

 private:
  OutputTally& tally_of(const std::string& name);

  const ReferenceSurvey* survey_;
  Precision precision_;
  Tolerances given_;
  OutputPairing pairing_;
  std::vector<OutputTally> tallies_;  // in the reference's order
  std::map<std::string, std::size_t> places_;
  std::size_t sets_ = 0;
  std::size_t mismatched_sets_ = 0;
  bool has_pair_ = false;
};

// What a match leaves open: outputs that were left out, or a default tolerance that is too wide.
std::vector<Warning> doubts_about_match(const CheckedOutputs& outputs);

}  // namespace ort_runner
