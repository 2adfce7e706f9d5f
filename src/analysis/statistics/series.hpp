#pragma once

#include <map>

#include "analysis/statistics/quantiles.hpp"
#include "result/record.hpp"

// Samples as they were taken: process by process, and data set by data set.
namespace ort_runner {

using TimesBySet = std::map<std::size_t, Times>;

Times times_of(std::span<const Sample> samples);
TimesBySet times_by_set(std::span<const Sample> samples);
TimesBySet times_by_set(std::span<const ProcessRecord> processes);

// Scaled so that each data set has the first one's median: what is left is not the data's doing.
Times levelled(std::span<const Sample> samples);

// The longer side of p50's interval as a share of p50, for the data set where that is most.
std::optional<double> precision_of(std::span<const Sample> samples, std::size_t sets);

}  // namespace ort_runner
