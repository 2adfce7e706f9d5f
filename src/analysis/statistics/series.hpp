#pragma once

#include <optional>
#include <span>
#include <vector>

#include "result/record.hpp"
#include "spec/comparison.hpp"

// A record's samples as they were taken: process by process, and data set by data set.
namespace ort_runner {

// Nearest-rank, of at least one value.
double quantile(std::span<const double> values, double share);
inline double median(std::span<const double> values) { return quantile(values, 0.5); }

// One of `parts` stretches that differ in length by one value at most.
std::span<const double> stretch_of(std::span<const double> values, std::size_t index,
                                   std::size_t parts);

// One process's samples. One that ended early has a series too.
struct Series {
  std::span<const double> warmup_ms;
  std::span<const double> samples_ms;
  std::optional<double> seconds;  // from the first sample's start to the last one's end
  std::size_t sets = 1;

  std::vector<double> of_set(std::size_t set) const;

  // Scaled so that each data set has the first one's median: what is left is not the data's doing.
  std::vector<double> levelled() const;
};

// Those that have samples.
std::vector<Series> series_of(const Record& record);

// A data set's samples from all processes.
std::vector<double> samples_of_set(const Record& record, std::size_t set);

// When each sample ended, in milliseconds. The time between inferences is spread evenly.
std::vector<double> end_times_ms(std::span<const double> samples_ms, std::int64_t callers,
                                 std::optional<double> rate_hz, std::optional<double> seconds);

// The 95% interval of the median of samples that are not independent. It asks how much the share
// of samples below the median varies between blocks, and reads the interval off the samples at that
// distance from the middle. Blocks that hardly overlap get a t interval of their own medians.
// Without `blocks`, these are a few equal stretches. Needs 10 samples.
std::optional<Interval> median_interval(std::span<const double> samples,
                                        std::vector<std::span<const double>> blocks = {});

// The longer side of that interval as a share of the median, for the data set where that is most.
std::optional<double> precision_of(const Series& series);

}  // namespace ort_runner
