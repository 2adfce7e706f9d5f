#include "analysis/statistics/quantiles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace ort_runner {
namespace {

constexpr std::size_t kFewestForInterval = 10;
// Few and long, since noise comes in spells that a short block would not outlast.
constexpr std::size_t kBlocks = 5;
// Further from the middle, an end of the interval would be some outlier.
constexpr double kFurthestReach = 0.4;

Interval spread_of_medians(std::span<const double> samples,
                           const std::vector<std::span<const double>>& blocks) {
  const double middle = median(samples);
  double squares = 0;
  for (const auto block : blocks) squares += std::pow(median(block) - middle, 2);
  const auto parts = static_cast<double>(blocks.size());
  const double reach = t_bound(0.05, blocks.size() - 1) * std::sqrt(squares / (parts - 1) / parts);
  const auto [lowest, highest] = std::ranges::minmax(samples);
  return {std::max(lowest > 0 ? middle * std::exp(-reach / middle) : middle - reach, lowest),
          std::min(middle + reach, highest)};
}

// P(|T| <= sqrt(freedom) * tan(angle)), by the finite series for whole degrees of freedom.
double t_coverage(double angle, std::size_t freedom) {
  const bool is_odd = freedom % 2 == 1;
  const double cosine = std::cos(angle);
  double term = is_odd ? cosine : 1;
  double sum = 0;
  for (std::size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  sum *= std::sin(angle);
  return is_odd ? (angle + sum) * 2 / std::numbers::pi : sum;
}

}  // namespace

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double squares_about_mean(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares;
}

double t_bound(double alpha, std::size_t degrees_of_freedom) {
  Interval angle{0, std::numbers::pi / 2};
  for (int step = 0; step < 50; ++step) {
    const double middle = std::midpoint(angle.low, angle.high);
    (t_coverage(middle, degrees_of_freedom) < 1 - alpha ? angle.low : angle.high) = middle;
  }
  return std::sqrt(static_cast<double>(degrees_of_freedom)) * std::tan(angle.high);
}

double quantile(std::span<const double> values, double share) {
  std::vector<double> ordered(values.begin(), values.end());
  const auto count = static_cast<double>(values.size());
  const double rank = std::clamp(std::ceil((share * count) - 1e-9), 1.0, count);
  const auto nth = ordered.begin() + static_cast<std::ptrdiff_t>(rank - 1);
  std::nth_element(ordered.begin(), nth, ordered.end());
  return *nth;
}

std::span<const double> stretch_of(std::span<const double> values, std::size_t index,
                                   std::size_t parts) {
  // The product can pass what a 32-bit size holds.
  const auto edge = [&](std::uint64_t n) {
    return static_cast<std::size_t>(n * values.size() / parts);
  };
  return values.subspan(edge(index), edge(index + 1) - edge(index));
}

Times end_times_ms(std::span<const double> samples_ms, std::int64_t callers,
                   std::optional<double> rate_hz, std::optional<double> seconds) {
  const double period = rate_hz > 0 ? 1000 / *rate_hz : 0;
  Times ends;
  ends.reserve(samples_ms.size());
  double now = 0;
  for (const double sample : samples_ms) {
    const double due = period * static_cast<double>(ends.size() + 1);
    now = std::max(now, due) + (sample / static_cast<double>(callers));
    ends.push_back(now);
  }
  if (seconds && now > 0) {
    for (double& end : ends) end *= *seconds * 1000 / now;
  }
  return ends;
}

std::optional<Interval> median_interval(std::span<const double> samples,
                                        std::vector<std::span<const double>> blocks) {
  const std::size_t count = samples.size();
  if (count < kFewestForInterval) return std::nullopt;
  if (blocks.empty()) {
    for (std::size_t i = 0; i < kBlocks; ++i) blocks.push_back(stretch_of(samples, i, kBlocks));
  }
  const double middle = median(samples);
  double sum = 0;
  double squares = 0;
  for (const auto block : blocks) {
    const auto below = std::ranges::count_if(block, [&](double value) { return value <= middle; });
    const double share = static_cast<double>(below) / static_cast<double>(block.size());
    sum += share;
    squares += share * share;
  }
  const auto parts = static_cast<double>(blocks.size());
  const double variance = std::max(squares - (sum * sum / parts), 0.0) / (parts - 1) / parts;
  // Blocks can agree by chance, but never earn more than independent samples would.
  const double reach = std::max(t_bound(0.05, blocks.size() - 1) * std::sqrt(variance),
                                0.98 / std::sqrt(static_cast<double>(count)));
  if (reach > kFurthestReach) return spread_of_medians(samples, blocks);
  return Interval{quantile(samples, 0.5 - reach),
                  quantile(samples, 0.5 + reach + (1 / static_cast<double>(count)))};
}

}  // namespace ort_runner
