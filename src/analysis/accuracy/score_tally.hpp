#pragma once

#include "analysis/accuracy/scoring.hpp"
#include "analysis/accuracy/shares.hpp"
#include "result/accuracy.hpp"

namespace ort_runner {

using Classes = std::vector<std::int64_t>;

// One case's answers against the labels, paired with the reference's.
class ScoreTally {
 public:
  // The three are of one sample, and equally long.
  void add(const Classes& truths, const Classes& reference, const Classes& own);

  // Empty if nothing was labelled.
  std::optional<TaskScore> result(std::string metric, bool is_reference) const;

  // Why the labels may not be those of the samples, going by the reference's answers.
  std::optional<std::string> doubt_about_labels(bool are_tokens) const;

  // One that several rows have, and that is no row's answer.
  std::optional<std::int64_t> label_never_given() const;

 private:
  RowChanges changes_;
  double right_ = 0;
  double one_above_ = 0;  // labels that are the answer plus 1
  double one_below_ = 0;
  std::map<std::int64_t, std::pair<double, double>> classes_;  // as a label, and as an answer
};

// A language model's scores for the next token, position by position.
class LanguageTally {
 public:
  // `reference` is null for the reference itself. Generated tokens come with no next ones.
  void add(const Classes& next_tokens, const Tensor* reference, const Tensor& own);

  LanguageFigures result() const;

 private:
  double tokens_ = 0;
  double surprise_ = 0;
  double positions_ = 0;
  double divergence_ = 0;
};

}  // namespace ort_runner
