#include "analysis/comparing/score.hpp"

#include <cmath>

#include "analysis/run/memory.hpp"
#include "analysis/statistics/series.hpp"

namespace ort_runner {
namespace {

// The median of pooled shapes would be that of whichever one lies in the middle.
double mean_p50_of_shapes(const Samples& samples, std::size_t shapes) {
  Times medians;
  for (const auto& [set, times] : times_by_set(samples)) medians.push_back(median(times));
  return medians.size() < shapes ? 0 : mean_of(medians);
}

double score_of(const ProcessRecord& process, std::size_t shapes, Objective objective) {
  const Times times = times_of(process.samples);
  switch (objective) {
    case Objective::kLatency:
      return shapes > 1 ? mean_p50_of_shapes(process.samples, shapes) : median(times);
    case Objective::kTail: return quantile(times, 0.99);
    case Objective::kThroughput: return mean_of(times);
    case Objective::kCpuTime:
      return process.usage.value().cpu_seconds / static_cast<double>(times.size());
    case Objective::kMemory: break;
  }
  return static_cast<double>(footprint_of(process).value_or(0));
}

}  // namespace

std::optional<double> log_score(const ProcessRecord& process, std::size_t shapes,
                                Objective objective) {
  const double score =
      process.failure || process.samples.empty() ? 0 : score_of(process, shapes, objective);
  return score > 0 ? std::optional(std::log(score)) : std::nullopt;
}

}  // namespace ort_runner
