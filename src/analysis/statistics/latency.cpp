#include "analysis/statistics/latency.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace ort_runner {

std::optional<LatencySummary> summarize(std::span<const double> samples) {
  if (samples.empty()) return std::nullopt;
  const auto count = static_cast<double>(samples.size());
  const auto [min, max] = std::ranges::minmax(samples);
  LatencySummary summary{
      .mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count, .min = min, .max = max};
  if (samples.size() > 1) {
    double squares = 0;
    for (const double sample : samples) {
      squares += (sample - summary.mean) * (sample - summary.mean);
    }
    summary.stddev = std::sqrt(squares / (count - 1));
  }

  // Selection rather than sorting keeps the cost per sample flat.
  std::vector<double> ordered(samples.begin(), samples.end());
  auto first = ordered.begin();
  for (std::size_t i = 0; i < kPercentiles.size(); ++i) {
    const auto rank = ((std::ssize(ordered) * kPercentiles[i]) + 99) / 100;
    const auto nth = ordered.begin() + (rank - 1);
    std::nth_element(first, nth, ordered.end());
    summary.percentiles[i] = *nth;
    first = nth;
  }
  return summary;
}

}  // namespace ort_runner
