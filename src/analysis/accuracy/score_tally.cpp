#include "analysis/accuracy/score_tally.hpp"

#include <fmt/format.h>

namespace ort_runner {
namespace {

// The logarithm of the sum of their exponentials.
double log_total_of(const std::vector<double>& logits) {
  const double most = logits[winner_among(logits)];
  double total = 0;
  for (const double logit : logits) total += std::exp(logit - most);
  return most + std::log(total);
}

std::optional<double> if_finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

void ScoreTally::add(const Classes& truths, const Classes& reference, const Classes& own) {
  double rows = 0;
  double lost = 0;
  double gained = 0;
  for (std::size_t row = 0; row < truths.size(); ++row) {
    const std::int64_t truth = truths[row];
    if (truth == ClassReader::kUnlabelled) continue;
    const bool was_right = reference[row] == truth;
    const bool is_right = own[row] == truth;
    ++rows;
    right_ += is_right ? 1 : 0;
    lost += was_right && !is_right ? 1 : 0;
    gained += is_right && !was_right ? 1 : 0;
    if (own[row] == ClassReader::kNoAnswer) continue;
    one_above_ += truth > own[row] && truth - 1 == own[row] ? 1 : 0;
    one_below_ += truth < own[row] && truth + 1 == own[row] ? 1 : 0;
    ++classes_[truth].first;
    ++classes_[own[row]].second;
  }
  changes_.add(rows, lost, gained);
}

std::optional<TaskScore> ScoreTally::result(std::string metric, bool is_reference) const {
  const double rows = changes_.rows();
  if (rows == 0) return std::nullopt;
  TaskScore score{.metric = std::move(metric),
                  .value = right_ / rows,
                  .labels = static_cast<std::uint64_t>(rows),
                  .lost = static_cast<std::uint64_t>(changes_.lost()),
                  .gained = static_cast<std::uint64_t>(changes_.gained())};
  if (is_reference) return score;
  score.effective_rows = changes_.effective_rows();
  const auto [low, high] =
      drop_interval(changes_.lost() / rows, changes_.gained() / rows, *score.effective_rows);
  score.drop = (changes_.lost() - changes_.gained()) / rows;
  score.drop_low = low;
  score.drop_high = high;
  return score;
}

std::optional<std::string> ScoreTally::doubt_about_labels(bool are_tokens) const {
  constexpr double kFewestLabels = 10;
  const double rows = changes_.rows();
  if (rows < kFewestLabels) return std::nullopt;
  const std::string right =
      fmt::format("The reference gets only {:.1f}% right", right_ / rows * 100);
  if (const double shifted = std::max(one_above_, one_below_);
      shifted > rows / 3 && shifted > (2 * right_) + (2 * std::sqrt(shifted))) {
    return fmt::format(
        "{}, and would get {:.1f}% if every label were 1 {}. Check where the classes start.", right,
        shifted / rows * 100, one_above_ > one_below_ ? "lower" : "higher");
  }
  double by_chance = 0;
  for (const auto& [name, counts] : classes_) by_chance += counts.first * counts.second / rows;
  const double deviation = std::sqrt(by_chance * std::max(1 - (by_chance / rows), 0.0));
  // One class alone is all guessed right, and a few right among thousands are still none.
  if (right_ > std::max(by_chance + (2 * deviation), 0.01 * rows) || right_ > 0.9 * rows)
    return std::nullopt;
  return fmt::format(
      "{}, and chance would give {:.1f}%. Check {}.", right, by_chance / rows * 100,
      are_tokens
          ? "that the ids are those of this model's tokeniser"
          : "the order of the labels, and that the inputs were prepared as the model expects");
}

std::optional<std::int64_t> ScoreTally::label_never_given() const {
  constexpr double kFewestRows = 5;
  for (const auto& [label, counts] : classes_) {
    if (counts.first >= kFewestRows && counts.second == 0) return label;
  }
  return std::nullopt;
}

void LanguageTally::add(const Classes& next_tokens, const Tensor* reference, const Tensor& own) {
  const ScoreRows rows(own, ScoreLayout::kRows);
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const std::vector<double> got = rows[row];
    const double got_total = log_total_of(got);
    const std::int64_t next = next_tokens.empty() ? ClassReader::kUnlabelled : next_tokens[row];
    if (next != ClassReader::kUnlabelled) {
      ++tokens_;
      surprise_ += got_total - got.at(static_cast<std::size_t>(next));
    }
    if (reference == nullptr) continue;
    const std::vector<double> wanted = ScoreRows(*reference, ScoreLayout::kRows)[row];
    const double most = wanted[winner_among(wanted)];
    double total = 0;
    double gaps = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const double weight = std::exp(wanted[i] - most);
      total += weight;
      if (weight != 0) gaps += weight * (wanted[i] - got[i]);
    }
    ++positions_;
    divergence_ += (gaps / total) - (most + std::log(total)) + got_total;
  }
}

LanguageFigures LanguageTally::result() const {
  LanguageFigures figures{.tokens = static_cast<std::uint64_t>(tokens_)};
  if (tokens_ > 0) figures.perplexity = if_finite(std::exp(surprise_ / tokens_));
  if (positions_ > 0 && std::isfinite(divergence_))
    figures.kl_divergence = std::max(divergence_ / positions_, 0.0);
  return figures;
}

}  // namespace ort_runner
