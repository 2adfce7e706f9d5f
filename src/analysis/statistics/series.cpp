#include "analysis/statistics/series.hpp"

#include <algorithm>

namespace ort_runner {

Times times_of(std::span<const Sample> samples) {
  Times times(samples.size());
  std::ranges::transform(samples, times.begin(), &Sample::ms);
  return times;
}

TimesBySet times_by_set(std::span<const Sample> samples) {
  TimesBySet sets;
  for (const Sample& sample : samples) sets[sample.set].push_back(sample.ms);
  return sets;
}

TimesBySet times_by_set(std::span<const ProcessRecord> processes) {
  TimesBySet sets;
  for (const ProcessRecord& process : processes) {
    for (const Sample& sample : process.samples) sets[sample.set].push_back(sample.ms);
  }
  return sets;
}

Times levelled(std::span<const Sample> samples) {
  std::map<std::size_t, double> medians;
  for (const auto& [set, times] : times_by_set(samples)) medians[set] = median(times);
  Times times = times_of(samples);
  for (std::size_t i = 0; i < times.size(); ++i) {
    times[i] *= medians.begin()->second / medians[samples[i].set];
  }
  return times;
}

std::optional<double> precision_of(std::span<const Sample> samples, std::size_t sets) {
  const TimesBySet by_set = times_by_set(samples);
  if (by_set.size() < sets) return std::nullopt;
  double worst = 0;
  for (const auto& [set, times] : by_set) {
    const auto interval = median_interval(times);
    if (!interval) return std::nullopt;
    const double middle = median(times);
    worst = std::max({worst, 1 - (interval->low / middle), (interval->high / middle) - 1});
  }
  return worst;
}

}  // namespace ort_runner
