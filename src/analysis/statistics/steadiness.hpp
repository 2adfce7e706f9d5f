#pragma once

#include <optional>
#include <span>

#include "result/timing.hpp"

// Whether one process's samples, in their order, tell of one speed.
namespace ort_runner {

// Two medians, and the first sample that belongs to the later one.
struct Shift {
  double before = 0;
  double after = 0;
  std::size_t at = 0;
};

// A slow stretch at the start, long and slow enough to move the statistics.
std::optional<Shift> find_slow_start(std::span<const double> samples);

// A lasting change between the first and the last quarter.
std::optional<Shift> find_drift(std::span<const double> samples);

struct Peaks {
  double fast = 0;
  double slow = 0;
  double slow_share = 0;
};

// Two separate groups of samples, both of some weight.
std::optional<Peaks> find_two_peaks(std::span<const double> samples);

// `ends_ms` has the time at which each sample ended. Each end takes `fewest` samples at least, and
// all need over three times as many.
std::optional<Endurance> burst_and_sustained(std::span<const double> samples,
                                             std::span<const double> ends_ms,
                                             std::size_t fewest = 3);

}  // namespace ort_runner
