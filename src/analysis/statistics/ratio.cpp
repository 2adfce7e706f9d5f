#include "analysis/statistics/ratio.hpp"

#include <algorithm>
#include <cmath>

namespace ort_runner {
namespace {

constexpr std::size_t kFirstLook = 6;
constexpr double kEarlyAlpha = 0.01;
constexpr double kFinalAlpha = 0.04;
constexpr std::size_t kSpells = 4;
// Independent rounds exceed this quotient of the two variances one time in twenty.
constexpr double kSpellsAreReal = 2.6;

// Sorted, with the fifth at each end moved in to the nearest value that stays.
std::vector<double> winsorized(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const std::size_t cut = sorted.size() / 5;
  const double low = sorted[cut];
  const double high = sorted[sorted.size() - 1 - cut];
  for (double& value : sorted) value = std::clamp(value, low, high);
  return sorted;
}

// How many values a trimmed mean keeps, and that mean's variance.
std::size_t kept_of(std::span<const double> values) {
  return values.size() - (2 * (values.size() / 5));
}

double variance_of_trimmed_mean(std::span<const double> values) {
  const std::size_t kept = kept_of(values);
  return squares_about_mean(winsorized(values)) / static_cast<double>(kept * (kept - 1));
}

Ratio ratio_with_interval(double centre, double variance, std::size_t freedom, double alpha) {
  const double reach = t_bound(alpha, freedom) * std::sqrt(variance);
  return {std::exp(centre), Interval{std::exp(centre - reach), std::exp(centre + reach)}};
}

// A ratio can itself change in spells of seconds, as when a virtual machine's two CPUs are moved
// apart. Neighbouring rounds then agree, and the rounds know less than their number suggests.
std::optional<double> variance_between_spells(std::span<const double> log_ratios,
                                              double variance_of_rounds) {
  if (log_ratios.size() < kSpells * kFewestForSpread) return std::nullopt;
  std::array<double, kSpells> means{};
  for (std::size_t i = 0; i < kSpells; ++i) {
    means[i] = trimmed_mean(stretch_of(log_ratios, i, kSpells));
  }
  const double variance = squares_about_mean(means) / (kSpells * (kSpells - 1));
  return variance > kSpellsAreReal * variance_of_rounds ? std::optional(variance) : std::nullopt;
}

bool is_clear(const Ratio& ratio, const CompareSettings& settings) {
  if (!ratio.interval || verdict_of(ratio, settings.margin) == Verdict::kUndecided) return false;
  if (!settings.fail_if_slower) return true;
  const double gate = 1 + *settings.fail_if_slower;
  return ratio.interval->low > gate || ratio.interval->high < gate;
}

}  // namespace

double trimmed_mean(std::span<const double> values) {
  const std::size_t cut = values.size() / 5;
  const std::vector<double> sorted = winsorized(values);
  return mean_of(std::span(sorted).subspan(cut, values.size() - (2 * cut)));
}

Ratio paired_ratio(std::span<const double> log_ratios, double alpha) {
  const double centre = trimmed_mean(log_ratios);
  if (log_ratios.size() < kFewestForSpread) return {std::exp(centre)};
  const double variance = variance_of_trimmed_mean(log_ratios);
  if (const auto wider = variance_between_spells(log_ratios, variance)) {
    return ratio_with_interval(centre, *wider, kSpells - 1, alpha);
  }
  return ratio_with_interval(centre, variance, kept_of(log_ratios) - 1, alpha);
}

Ratio unpaired_ratio(std::span<const double> baseline, std::span<const double> other,
                     double alpha) {
  const double centre = trimmed_mean(other) - trimmed_mean(baseline);
  const auto [few, many] =
      std::ranges::minmax({baseline, other}, {}, &std::span<const double>::size);
  if (many.size() < kFewestForSpread) return {std::exp(centre)};
  const auto few_count = static_cast<double>(kept_of(few));
  const auto many_count = static_cast<double>(kept_of(many));
  const double many_part = variance_of_trimmed_mean(many);
  if (few.size() < kFewestForSpread) {
    const double fewer = static_cast<double>(many.size()) / few_count;
    return ratio_with_interval(centre, many_part * (1 + fewer), kept_of(many) - 1, alpha);
  }
  const double few_part = variance_of_trimmed_mean(few);
  const double variance = few_part + many_part;
  const double weight =
      (few_part * few_part / (few_count - 1)) + (many_part * many_part / (many_count - 1));
  const double freedom = weight > 0 ? variance * variance / weight : 0;
  return ratio_with_interval(
      centre, variance,
      std::max(static_cast<std::size_t>(freedom), std::min(kept_of(few), kept_of(many)) - 1),
      alpha);
}

Verdict verdict_of(const Ratio& ratio, double margin) {
  if (!ratio.interval) return Verdict::kUndecided;
  const auto [low, high] = *ratio.interval;
  const double most = 1 + margin;
  if (low >= 1 / most && high <= most) return Verdict::kSame;
  if (low > 1 && ratio.value > most) return Verdict::kSlower;
  if (high < 1 && ratio.value < 1 / most) return Verdict::kFaster;
  return Verdict::kUndecided;
}

std::optional<double> early_alpha(std::size_t rounds, std::size_t comparisons) {
  std::size_t look = 1;
  std::size_t at = kFirstLook;
  for (; at < rounds; ++look) at += at / 2;
  if (at != rounds) return std::nullopt;
  // 1/2 + 1/6 + 1/12 + ... = 1
  return kEarlyAlpha / static_cast<double>(look * (look + 1) * comparisons);
}

double final_alpha(std::size_t comparisons) {
  return kFinalAlpha / static_cast<double>(comparisons);
}

std::optional<double> alpha_if_clear(std::span<const std::vector<double>> log_ratios,
                                     const CompareSettings& settings) {
  std::optional<double> alpha;
  for (const std::vector<double>& values : log_ratios) {
    alpha = early_alpha(values.size(), log_ratios.size());
    if (!alpha || !is_clear(paired_ratio(values, *alpha), settings)) return std::nullopt;
  }
  return alpha;
}

std::vector<std::size_t> balanced_order(std::size_t count, std::size_t round) {
  std::vector<std::size_t> order(count);
  for (std::size_t place = 0; place < count; ++place) order[place] = (place + (round / 2)) % count;
  if (round % 2 == 1) std::ranges::reverse(order);
  return order;
}

}  // namespace ort_runner
