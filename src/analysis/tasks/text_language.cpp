#include "analysis/tasks/text_language.hpp"

#include "analysis/tasks/text_rows.hpp"

namespace ort_runner {

void LanguageTally::add(const Tensor& reference, const Tensor& own, const Answer* label) {
  const TokenRows rows(own);
  for (std::size_t row = 0; own.shape() == reference.shape() && row < rows.count(); ++row) {
    const std::vector<float> got = rows[row];
    const double got_sum = log_sum_of(got);
    if (label != nullptr && label->classes.at(row) >= 0) {
      ++tokens_;
      surprise_ += got_sum - got.at(static_cast<std::size_t>(label->classes[row]));
    }
    if (&reference == &own) continue;
    const std::vector<float> wanted = TokenRows(reference)[row];
    const auto best = std::ranges::max_element(wanted);
    double sum = 0;
    double gaps = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const double weight = std::exp(wanted[i] - *best);
      sum += weight;
      if (weight != 0) gaps += weight * (wanted[i] - got[i]);
    }
    ++positions_;
    divergence_ += (gaps / sum) - (*best + std::log(sum)) + got_sum;
    const bool is_same = best - wanted.begin() == std::ranges::max_element(got) - got.begin();
    same_ += is_same && !is_nan(got_sum) ? 1 : 0;
  }
}

LanguageFigures LanguageTally::result() const {
  LanguageFigures figures{.tokens = static_cast<std::uint64_t>(tokens_)};
  const double perplexity = std::exp(surprise_ / tokens_);
  if (std::isfinite(perplexity)) figures.perplexity = perplexity;
  if (positions_ == 0) return figures;
  figures.next_token_agreement = same_ / positions_;
  if (std::isfinite(divergence_)) figures.kl_divergence = std::max(divergence_ / positions_, 0.0);
  return figures;
}

}  // namespace ort_runner
