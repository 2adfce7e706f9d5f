#include "analysis/comparing/output_check.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ort_runner {
namespace {

// "'y' is empty"
Words reasons_for_skipping(const std::vector<OutputError>& outputs) {
  Words reasons;
  for (const OutputError& error : outputs) {
    if (error.skipped) reasons.push_back(fmt::format("'{}' {}", error.name, *error.skipped));
  }
  return reasons;
}

std::optional<std::string> doubt_about_atol(const OutputError& error) {
  // Noise of about a seventh of the signal; rounding one tensor to 8 bits costs far less.
  constexpr double kLowCosine = 0.99;
  constexpr double kLowAgreement = 0.95;
  if (!error.has_default_atol || error.skipped) return std::nullopt;
  if (error.excused > error.elements / 2) {
    return fmt::format(
        "Most values of '{}' are off by more than half. They match only because the default "
        "tolerance (--atol {:.2g}) is scaled to its larger values. If the small ones matter, give "
        "--atol.",
        error.name, error.atol);
  }
  std::string figure;
  if (const double share = error.top_1_agreement.value_or(1); share < kLowAgreement) {
    figure = fmt::format("top-1 agreement is only {:.1f}%", share * 100);
  }
  if (const double cosine = error.cosine_similarity.value_or(1); cosine < kLowCosine) {
    figure = fmt::format("cosine similarity is only {:.3f}", cosine);
  }
  if (figure.empty()) return std::nullopt;
  return fmt::format(
      "'{}' is only roughly the same as the baseline's: its {}. It counts as a match because the "
      "default tolerance is wide (--atol {:.2g}). Measure the loss on real data with `ort_runner "
      "accuracy`, or set --atol to the largest error that you accept.",
      error.name, figure, error.atol);
}

}  // namespace

void ReferenceSurvey::add(std::span<const NamedTensor> outputs) {
  for (const NamedTensor& output : outputs) outputs_[output.name].add(output);
}

void ReferenceSurvey::add_repeat(std::span<const NamedTensor> first,
                                 std::span<const NamedTensor> again, Precision precision,
                                 const Tolerances& given) {
  const auto partners = OutputPairing().partners(first, again);
  for (std::size_t i = 0; i < first.size(); ++i) {
    OutputSurvey& survey = outputs_[first[i].name];
    if (partners[i] != nullptr && first[i].tensor.shape() == partners[i]->tensor.shape() &&
        have_same_elements(first[i].tensor, partners[i]->tensor)) {
      continue;
    }
    OutputTally tally(first[i].name, survey, precision, given);
    tally.add(0, first[i], partners[i]);
    survey.is_random = survey.is_random || tally.result().is_mismatch();
  }
}

OutputSurvey ReferenceSurvey::of(const std::string& name) const {
  const auto found = outputs_.find(name);
  return found != outputs_.end() ? found->second : OutputSurvey();
}

OutputTally& OutputChecker::tally_of(const std::string& name) {
  const auto [place, is_new] = places_.try_emplace(name, tallies_.size());
  if (is_new) tallies_.emplace_back(name, survey_->of(name), precision_, given_);
  return tallies_[place->second];
}

bool OutputChecker::add(std::size_t set, std::span<const NamedTensor> reference,
                        std::span<const NamedTensor> actual) {
  const auto partners = pairing_.partners(reference, actual);
  bool is_mismatch = false;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    has_pair_ = has_pair_ || partners[i] != nullptr;
    const Deviation deviation = tally_of(reference[i].name).add(set, reference[i], partners[i]);
    is_mismatch = is_mismatch || deviation.is_mismatch;
  }
  ++sets_;
  mismatched_sets_ += is_mismatch ? 1 : 0;
  return is_mismatch;
}

CheckedOutputs OutputChecker::result() const {
  if (tallies_.empty()) return not_checked("the reference gave no tensors");
  if (!has_pair_) return not_checked("the two models' outputs have nothing in common");
  OutputCheck check{.reference = "baseline",
                    .data_sets_checked = sets_,
                    .data_sets_mismatched = mismatched_sets_};
  std::optional<Deviation> worst;
  bool has_only_zeros = true;
  for (const OutputTally& tally : tallies_) {
    const OutputError& error = check.outputs.emplace_back(tally.result());
    if (error.skipped) continue;
    has_only_zeros = has_only_zeros && tally.survey().is_lone_zero();
    const Deviation deviation{error.is_mismatch(), tally.worst().largest_error};
    if (!worst || *worst < deviation) {
      worst = deviation;
      check.data_set = error.worst_data_set.value_or(0);
    }
  }
  if (worst && worst->is_mismatch) return {false, check};
  const Words reasons = reasons_for_skipping(check.outputs);
  // Beside empty boxes, a count of 0 is no evidence either.
  if (reasons.empty() || !has_only_zeros) return {true, check};
  check.skipped = "in the reference, " + list_text(reasons);
  if (!std::ranges::all_of(tallies_,
                           [](const OutputTally& one) { return one.survey().is_random; })) {
    *check.skipped += "; try other data with --inputs";
  }
  return {std::nullopt, check};
}

std::vector<Warning> doubts_about_match(const CheckedOutputs& outputs) {
  std::vector<Warning> doubts;
  if (outputs.match != true) return doubts;
  if (const Words reasons = reasons_for_skipping(outputs.check.outputs); !reasons.empty()) {
    doubts.emplace_back(
        WarningCode::Listed("output_not_checked"),
        fmt::format("Some outputs could not be checked, because in the reference {}.",
                    list_text(reasons)));
  }
  for (const OutputError& error : outputs.check.outputs) {
    if (const auto doubt = doubt_about_atol(error)) {
      doubts.emplace_back(WarningCode::Listed("loose_tolerance"), *doubt);
      break;
    }
  }
  return doubts;
}

}  // namespace ort_runner
