#include "analysis/statistics/steadiness.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "analysis/statistics/quantiles.hpp"

namespace ort_runner {
namespace {

// An idle virtual machine changes speed by less than these, as its host's other guests come and go.
// bench/quiet_runs.py counts how often it does more.

constexpr double kShortDriftRatio = 1.7;
constexpr double kPeaksRatio = 1.7;
// Between quarters this long, such spells average out, and heat begins to tell.
constexpr double kLongRunMs = 10'000;
constexpr double kLongDriftRatio = 1.15;

// How slow a start has to be, and over what share of the samples. Two threads take a millisecond
// or so to settle in any process, which is no fault of a small model's warm-up.
constexpr std::array<std::pair<double, double>, 2> kSlowStarts{{{1.7, 0.2}, {2.5, 0.05}}};

constexpr std::size_t kFewestForShape = 20;
constexpr double kLeastPeakShare = 0.15;
constexpr double kPartedRatio = 1.1;
constexpr double kLongestBurstMs = 5000;

// The cut that leaves the fewest samples on the wrong side of `level`.
std::size_t best_cut(std::span<const double> samples, double level, bool rises) {
  std::ptrdiff_t score = 0;
  std::ptrdiff_t best = 0;
  std::size_t cut = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    score += (samples[i] > level) == rises ? -1 : 1;
    if (score > best) {
      best = score;
      cut = i + 1;
    }
  }
  return cut;
}

}  // namespace

std::optional<Shift> find_slow_start(std::span<const double> samples) {
  if (samples.size() < kFewestForShape) return std::nullopt;
  const double steady = median(samples.last(samples.size() / 3));
  for (const auto& [ratio, least_share] : kSlowStarts) {
    const std::size_t cut = best_cut(samples, steady * ratio, false);
    const double share = static_cast<double>(cut) / static_cast<double>(samples.size());
    // Past the middle, it is drift.
    if (cut < 3 || share < least_share || share > 0.5) continue;
    // Samples that jump between two speeds all along have a best cut too.
    if (quantile(samples.first(cut), 0.3) > quantile(samples.subspan(cut), 0.8)) {
      return Shift{median(samples.first(cut)), steady, cut};
    }
  }
  return std::nullopt;
}

std::optional<Shift> find_drift(std::span<const double> samples) {
  if (samples.size() < kFewestForShape) return std::nullopt;
  const auto early = samples.first(samples.size() / 4);
  const auto late = samples.last(samples.size() / 4);
  Shift shift{median(early), median(late)};
  const bool rises = shift.after > shift.before;
  const double ratio = rises ? shift.after / shift.before : shift.before / shift.after;
  const bool is_long = std::accumulate(samples.begin(), samples.end(), 0.0) >= kLongRunMs;
  if (ratio < (is_long ? kLongDriftRatio : kShortDriftRatio)) return std::nullopt;
  // Samples that jump between two speeds all along can tip a median either way.
  if (quantile(rises ? early : late, 0.8) >= quantile(rises ? late : early, 0.2)) {
    return std::nullopt;
  }
  shift.at = best_cut(samples, std::sqrt(shift.before * shift.after), rises);
  return shift;
}

std::optional<Peaks> find_two_peaks(std::span<const double> samples) {
  if (samples.size() < kFewestForShape) return std::nullopt;
  const double level = std::sqrt(quantile(samples, kLeastPeakShare / 2) *
                                 quantile(samples, 1 - (kLeastPeakShare / 2)));
  std::vector<double> fast;
  std::vector<double> slow;
  for (const double sample : samples) (sample > level ? slow : fast).push_back(sample);
  const auto count = static_cast<double>(samples.size());
  const auto smaller = static_cast<double>(std::min(fast.size(), slow.size()));
  if (smaller < kLeastPeakShare * count) return std::nullopt;
  const Peaks peaks{median(fast), median(slow), static_cast<double>(slow.size()) / count};
  const double ratio = peaks.slow / peaks.fast;
  // A long tail has no valley: the middle third between its two halves is as full as the rest.
  const double third = std::cbrt(ratio);
  const auto in_valley = std::ranges::count_if(samples, [&](double sample) {
    return sample > peaks.fast * third && sample < peaks.slow / third;
  });
  if (ratio < kPeaksRatio || static_cast<double>(in_valley) > smaller / 5) return std::nullopt;
  return peaks;
}

std::optional<Endurance> burst_and_sustained(std::span<const double> samples,
                                             std::span<const double> ends_ms, std::size_t fewest) {
  if (samples.size() <= 3 * fewest) return std::nullopt;
  const auto count_until = [&](double ms) {
    return static_cast<std::size_t>(std::ranges::upper_bound(ends_ms, ms) - ends_ms.begin());
  };
  const double whole = ends_ms.back();
  const std::size_t first = count_until(std::min(whole / 10, kLongestBurstMs));
  const std::size_t last = samples.size() - count_until(whole * 3 / 4);
  Endurance result{whole, median(samples.first(std::max(first, fewest))),
                   median(samples.last(std::max(last, fewest)))};
  if (result.sustained_p50_ms > result.burst_p50_ms * kPartedRatio) {
    // A quarter of the way up: above the burst's own noise, yet early on a slow climb.
    const double level =
        result.burst_p50_ms * std::pow(result.sustained_p50_ms / result.burst_p50_ms, 0.25);
    result.parted_at_ms = ends_ms[std::max<std::size_t>(best_cut(samples, level, true), 1) - 1];
  }
  return result;
}

}  // namespace ort_runner
