#include "analysis/loop/loop_results.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/statistics/quantiles.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostStretches = 10;
constexpr std::size_t kFewestStretches = 3;

double factor_of(std::span<const double> taken, std::span<const double> media) {
  return std::accumulate(taken.begin(), taken.end(), 0.0) /
         std::accumulate(media.begin(), media.end(), 0.0);
}

double media_ms_of(const Sample& sample, const Media& media) {
  if (!media.set_ms.empty()) return media.set_ms.at(sample.set);
  return media.call_ms ? *media.call_ms : sample.audio_samples * 1000.0 / media.sample_rate;
}

// Neighbouring calls are not independent, so it goes by how whole stretches of them differ. With
// several processes, those are no shorter than a process.
std::optional<Interval> factor_interval(const Times& taken, const Times& media,
                                        std::size_t processes) {
  const std::size_t count =
      std::min(processes >= kFewestStretches ? processes : kMostStretches, taken.size());
  if (count < kFewestStretches) return std::nullopt;
  Times logs;
  for (std::size_t i = 0; i < count; ++i)
    logs.push_back(std::log(factor_of(stretch_of(taken, i, count), stretch_of(media, i, count))));
  const double reach =
      std::exp(t_bound(0.05, count - 1) *
               std::sqrt(squares_about_mean(logs) / static_cast<double>(count * (count - 1))));
  return Interval{factor_of(taken, media) / reach, factor_of(taken, media) * reach};
}

}  // namespace

std::optional<RealTime> real_time_of(const Record& record) {
  RealTime result;
  if (!record.plan->media) {
    explain_gaps(result,
                 "the model does not say how much media a call covers; give it with --chunk");
    return record.plan->traits().carries_state ? std::optional(result) : std::nullopt;
  }
  result.source = record.plan->media->source;
  Times taken;
  Times media;
  Times factors;
  for (const ProcessRecord& process : record.processes) {
    for (const Sample& sample : process.samples) {
      taken.push_back(sample.ms);
      media.push_back(media_ms_of(sample, *record.plan->media));
      if (media.back() > 0) factors.push_back(sample.ms / media.back());
    }
  }
  if (factors.size() < taken.size()) {
    explain_gaps(result, record.plan->engine().streams
                             ? "some calls made no audio"
                             : "this engine does not show how much audio each call made");
  }
  if (taken.empty() || factors.size() < taken.size()) return result;
  result.factor = factor_of(taken, media);
  set_ends(factor_interval(taken, media, record.processes.size()), result.factor_low,
           result.factor_high);
  result.media_ms =
      std::ranges::min(media) == std::ranges::max(media) ? media.front() : mean_of(media);
  result.p99_factor = quantile(factors, 0.99);
  result.max_factor = quantile(factors, 1);
  result.late_calls = static_cast<std::uint64_t>(
      std::ranges::count_if(factors, [](double factor) { return factor > 1; }));
  return result;
}

}  // namespace ort_runner
