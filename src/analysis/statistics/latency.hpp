#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

namespace ort_runner {

inline constexpr std::array kPercentiles{50, 90, 95, 99};

struct LatencySummary {
  std::array<double, kPercentiles.size()> percentiles{};
  double mean = 0;
  std::optional<double> stddev;  // of the sample (n - 1), so one value has none
  double min = 0;
  double max = 0;
};

// Percentiles are nearest-rank: always a value that was measured. Empty for no samples.
std::optional<LatencySummary> summarize(std::span<const double> samples);

// With fewer samples than this, the percentile is merely the slowest one.
constexpr std::size_t samples_needed(int percentile) { return 100 / (100 - percentile); }

}  // namespace ort_runner
