#pragma once

#include "analysis/accuracy/score_tally.hpp"

namespace ort_runner {

// One output against the reference's, by the checks that a comparison uses, without tolerances.
class OutputAccuracyTally {
 public:
  OutputAccuracyTally(const NamedTensor& first, const OutputSurvey& survey);

  // Its figures in this sample alone, unless it equals the reference there.
  std::optional<WorstSample> add(std::size_t sample, const NamedTensor& reference,
                                 const NamedTensor* actual);

  OutputAccuracy result() const;

 private:
  OutputTally tally_;
  OutputResult output_;
  bool is_float_;
  bool is_identical_ = true;
  RowChanges changes_;
  double cosines_ = 0;
  double cosine_count_ = 0;
  double worst_cosine_ = 1;
  std::optional<std::string> first_problem_;
  std::size_t problem_count_ = 0;
};

// All the figures of one case. It keeps sums, which do not grow with the samples.
class CaseTally {
 public:
  // The survey must outlive it, and know the reference's outputs before a candidate's are added.
  CaseTally(const ReferenceSurvey& survey, const std::optional<Scoring>& scoring);

  // `label` is null without labels. Both throw if it does not suit the reference's answer.
  void add_reference(std::size_t sample, std::span<const NamedTensor> outputs, const Tensor* label);
  void add(std::size_t sample, std::span<const NamedTensor> reference,
           std::span<const NamedTensor> actual, const Tensor* label);

  // With its samples, outputs, score, language figures and worst samples.
  AccuracyCase result() const;

  std::optional<std::string> doubt_about_labels() const;

 private:
  void score(std::size_t sample, const Tensor& reference, const Tensor* own, const Tensor* label,
             WorstSample* noted);
  bool is_among_worst(const WorstSample& sample) const;

  const ReferenceSurvey* survey_;
  std::optional<ClassReader> classes_;
  OutputPairing pairing_;
  std::vector<OutputAccuracyTally> outputs_;
  std::map<std::string, std::size_t> places_;
  std::vector<OutputAccuracy> of_reference_;
  ScoreTally score_;
  LanguageTally language_;
  std::vector<WorstSample> worst_;
  std::size_t samples_ = 0;
  bool is_reference_ = false;
  bool lacks_an_answer_ = false;
};

}  // namespace ort_runner
