#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Figures of a list of times.
namespace ort_runner {

using Times = std::vector<double>;

inline constexpr std::array kPercentiles{50, 90, 95, 99};

// With fewer samples than this, the percentile is merely the slowest one.
constexpr std::size_t samples_needed(int percentile) { return 100 / (100 - percentile); }

struct Interval {
  double low = 0;
  double high = 0;
};

// These take at least one value. Quantiles are nearest-rank: always a value that was measured.
double quantile(std::span<const double> values, double share);
inline double median(std::span<const double> values) { return quantile(values, 0.5); }
double mean_of(std::span<const double> values);
double squares_about_mean(std::span<const double> values);

// The bound that Student's t exceeds, in either direction, with the probability `alpha`.
double t_bound(double alpha, std::size_t degrees_of_freedom);

// One of `parts` stretches that differ in length by one value at most.
std::span<const double> stretch_of(std::span<const double> values, std::size_t index,
                                   std::size_t parts);

// When each sample ended, in milliseconds. The time between inferences is spread evenly.
Times end_times_ms(std::span<const double> samples_ms, std::int64_t callers,
                   std::optional<double> rate_hz, std::optional<double> seconds);

// The 95% interval of the median of samples that are not independent. It asks how much the share
// of samples below the median varies between blocks, and reads the interval off the samples at that
// distance from the middle. Blocks that hardly overlap get a t interval of their own medians,
// cut off at the fastest and the slowest sample.
// Without `blocks`, these are a few equal stretches. Needs 10 samples.
std::optional<Interval> median_interval(std::span<const double> samples,
                                        std::vector<std::span<const double>> blocks = {});

// Leaves the two ends as they are if there is no interval.
void set_ends(const std::optional<Interval>& interval, auto& low, auto& high) {
  if (!interval) return;
  low = interval->low;
  high = interval->high;
}

}  // namespace ort_runner
