#include "analysis/comparing/outputs/output_survey.hpp"

#include <fmt/format.h>

namespace ort_runner {

void OutputSurvey::add(const NamedTensor& output) {
  const Tensor& tensor = output.tensor;
  elements_ += tensor.count();
  sets_ += tensor.count() > 0 ? 1 : 0;
  is_float_ = holds_floats(tensor);
  if (holds_numbers(tensor)) {
    const Extent own = extent_of(tensor);
    extent.add(own);
    varies_ = extent.spread() > 0;
    if (own.largest() > 0) {
      log_sizes_ += std::log(own.largest());
      ++sized_sets_;
    }
    if (!is_kind_known_ && tensor.count() > 0) {
      score_kind_ = kind_of_scores(output.name, tensor);
      is_kind_known_ = own.spread() > 0;
    }
    if (score_kind_ && score_kind_->is_guessed) add_guessed_scores(tensor);
    return;
  }
  for (const std::string& text : tensor.strings()) {
    if (!first_string_) first_string_ = text;
    varies_ = varies_ || text != first_string_;
  }
  varies_ = varies_ || std::ranges::any_of(tensor.bytes(), [](char byte) { return byte != 0; });
}

void OutputSurvey::add_guessed_scores(const Tensor& tensor) {
  const ScoreRows rows(tensor, score_kind_.value_or(ScoreKind()).layout);
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const std::vector<double> scores = rows[row];
    squares_within_rows_ += squares_around_mean(scores);
    for (const double score : scores) {
      if (std::isfinite(score)) scores_.add(score, score, 0);
    }
  }
}

std::optional<ScoreKind> OutputSurvey::score_kind() const {
  // Classes compete. The steps of a forecast rise and fall together.
  constexpr double kLeastShareWithinRows = 0.1;
  if (known_kind) return known_kind;
  if (!score_kind_ || !varies_) return std::nullopt;
  if (score_kind_->layout == ScoreLayout::kLoneProbability && !extent.may_be_probabilities()) {
    return std::nullopt;
  }
  const double squares =
      scores_.squares - (scores_.sum * scores_.sum / std::max(scores_.count, 1.0));
  if (squares_within_rows_ < kLeastShareWithinRows * squares) return std::nullopt;
  return score_kind_;
}

std::optional<std::string> OutputSurvey::why_blank() const {
  // One score or label has nothing to differ from, and a few data sets may well share it.
  constexpr std::uint64_t kFewestSetsToRepeatAValue = 8;
  if (varies_) return std::nullopt;
  if (elements_ == 0) return "is empty";
  if (is_float_ && extent.is_empty()) return "is all NaN or infinite";
  const bool is_one_answer = elements_ == sets_ && sets_ < kFewestSetsToRepeatAValue;
  if (is_one_answer && !(is_float_ && is_lone_zero())) return std::nullopt;
  return extent.is_empty() ? "is constant" : fmt::format("is constant ({:g})", extent.most);
}

}  // namespace ort_runner
