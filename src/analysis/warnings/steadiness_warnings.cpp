#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/run/set_groups.hpp"
#include "analysis/statistics/series.hpp"
#include "analysis/statistics/steadiness.hpp"
#include "analysis/warnings/warnings.hpp"

namespace ort_runner {
namespace {

// Any first call takes a little longer, while the arena grows and a memory pattern is planned.
constexpr double kSlowFirstCallRatio = 2;
constexpr double kSlowFirstCallMs = 1;
constexpr double kTellingClockRatio = 1.1;
constexpr double kTellingDegrees = 5;

// One process's calls, divided into the first at each shape and the rest.
struct FirstCalls {
  FirstCalls(const ProcessRecord& process, const SetList& shape_of_set) {
    for (const Samples* samples : {&process.warmup, &process.samples, &process.shape_changes}) {
      for (const Sample& sample : *samples) {
        Times& times = by_shape[shape_of_set.at(sample.set)];
        if (by_shape.size() == 1) cold_shape = shape_of_set.at(sample.set);
        if (samples == &process.samples && !times.empty()) later_samples.push_back(sample);
        times.push_back(sample.ms);
      }
    }
  }

  std::map<std::size_t, Times> by_shape;
  std::size_t cold_shape = 0;  // its first call is the session's too, and so tells nothing
  Samples later_samples;
};

std::optional<Warning> slow_new_shape(const FirstCalls& calls, const ProcessRecord& process) {
  std::size_t repeated = 0;
  Times firsts;
  Times laters;
  for (const auto& [shape, times] : calls.by_shape) {
    if (shape == calls.cold_shape || times.size() < 2) continue;
    ++repeated;
    const double later = median(std::span(times).subspan(1));
    // Where the second call is slow as well, the whole start is, whatever the shapes.
    const double usual = std::max(times[1], later);
    if (times[0] < kSlowFirstCallRatio * usual || times[0] < usual + kSlowFirstCallMs) continue;
    firsts.push_back(times[0]);
    laters.push_back(later);
  }
  if (firsts.empty() || firsts.size() * 2 < repeated) return std::nullopt;
  const std::size_t timed = process.samples.size() - calls.later_samples.size();
  return Warning{
      "slow_new_shape",
      fmt::format("The first call at a new shape took {}, and later calls at that shape {} (seen "
                  "at {} of {} that ran again). {}. An app pays this whenever it meets a new "
                  "shape, however long it warms up: pad the inputs to a few fixed sizes, and run "
                  "each once at the start.",
                  time_text(median(firsts)), time_text(median(laters)), firsts.size(),
                  count_text(repeated, "shape"),
                  timed == 0 ? "The warm-up took every first call, so the figures leave them out"
                             : fmt::format("Such first calls are {} of the {}", timed,
                                           count_text(process.samples.size(), "sample")))};
}

Warning slow_start_warning(const Shift& start, const ProcessRecord& process, const Record& record) {
  // --warmup counts for each shape and each caller.
  const auto each =
      static_cast<std::size_t>(record.plan->schedule().callers) * record.plan->inputs.shape_count();
  return {"short_warmup",
          fmt::format("The first {} took {}, and the later ones {}. If every run starts like that, "
                      "leave the start out with --warmup {}.",
                      start.at == 1 ? "sample" : count_text(start.at, "sample"),
                      time_text(start.before), time_text(start.after),
                      ((process.warmup.size() + (2 * start.at)) / each) + 1)};
}

// The readings that moved in a way that would change the speed like that.
Words changes_beside(bool has_slowed, const Record& record) {
  const Conditions& conditions = record.conditions;
  Words seen;
  for (const Cluster& cluster : conditions.clusters) {
    const Readings mhz = cluster.mhz.value_or(Readings());
    const double before = has_slowed ? mhz.first : mhz.last;
    const double after = has_slowed ? mhz.last : mhz.first;
    if (before <= after * kTellingClockRatio || !seen.empty()) continue;
    seen.push_back(fmt::format("the clock went from {:.0f} to {:.0f} MHz", mhz.first, mhz.last));
  }
  const Readings celsius = conditions.celsius.value_or(Readings());
  if (has_slowed && celsius.last >= celsius.first + kTellingDegrees) {
    seen.push_back(
        fmt::format("the temperature rose from {:.0f} to {:.0f} C", celsius.first, celsius.last));
  }
  if (conditions.throttling.value_or(Throttling()).periods > 0)
    seen.emplace_back("the container's quota paused the run");
  if (was_machine_busy(record)) seen.emplace_back("other programs were busy");
  return seen;
}

Warning drift_warning(const Shift& drift, const Record& record) {
  const bool has_slowed = drift.after > drift.before;
  const Words seen = changes_beside(has_slowed, record);
  return {"drift",
          fmt::format(
              "The latency drifted from {} to {}, around sample {}, so p50 depends on how long the "
              "run is. {}. {}",
              time_text(drift.before), time_text(drift.after), drift.at + 1,
              seen.empty() ? "No reading of the machine explains it"
                           : fmt::format("Meanwhile {}", fmt::join(seen, ", and ")),
              has_slowed ? "Measure the sustained speed with a long --duration. --repeat 3 shows "
                           "whether each fresh process starts fast again."
                         : fmt::format("If every run starts like that, leave the start out with "
                                       "--warmup {}.",
                                       2 * drift.at))};
}

// The distance between slow samples, if nearly all keep to one.
std::optional<std::size_t> period_of(const Peaks& peaks, std::span<const double> samples) {
  std::map<std::size_t, std::size_t> gaps;
  std::size_t count = 0;
  std::size_t last = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (samples[i] <= std::sqrt(peaks.fast * peaks.slow)) continue;
    if (count++ > 0) ++gaps[i - last];
    last = i;
  }
  for (const auto& [gap, times] : gaps) {
    if (gap > 1 && times * 10 >= (count - 1) * 9) return gap;
  }
  return std::nullopt;
}

std::string what_goes_with(const Peaks& peaks, std::span<const double> samples,
                           const ProcessRecord& process, const Record& record) {
  if (const auto period = period_of(peaks, samples))
    return fmt::format("One call in every {} is the slow one, so go by the mean or p99.", *period);
  const std::int64_t preemptions = process.usage.value_or(Usage()).involuntary_switches;
  if (static_cast<double>(preemptions) >= peaks.slow_share * static_cast<double>(samples.size())) {
    return fmt::format(
        "Its threads had to give up their CPU {}, which is enough for every slow sample. To see "
        "whether that is why, try --threads 1 with --cpus for one idle CPU.",
        count_text(static_cast<std::uint64_t>(preemptions), "time"));
  }
  if (record.conditions.clusters.size() > 1 && record.plan->measured.runtime.cpus.empty()) {
    return "The run was free to move between big and little cores. To see whether that is why, "
           "try --cpus big.";
  }
  return "No reading of the machine explains it. If --threads 1 with --cpus for one idle CPU "
         "shows both peaks too, go by the mean or p99.";
}

// Each of these would look like the next too, so a process has one at most.
std::optional<Warning> unsteadiness(const Samples& taken, const ProcessRecord& process,
                                    const Record& record) {
  const std::vector<double> samples = levelled(taken);
  if (const auto start = find_slow_start(samples))
    return slow_start_warning(*start, process, record);
  // The memory pattern allocates in the second inference.
  if (process.warmup.size() == 1 && samples.size() > 2 &&
      samples.front() > 2 * std::ranges::max(std::span(samples).subspan(1))) {
    return slow_start_warning({samples.front(), median(samples), 1}, process, record);
  }
  if (const auto drift = find_drift(samples)) return drift_warning(*drift, record);
  const auto peaks = find_two_peaks(samples);
  if (!peaks) return std::nullopt;
  return Warning{
      "two_peaks",
      fmt::format("The samples have two peaks, {:.0f}% near {} and {:.0f}% near {}, and p50 shows "
                  "only one. {}",
                  (1 - peaks->slow_share) * 100, time_text(peaks->fast), peaks->slow_share * 100,
                  time_text(peaks->slow), what_goes_with(*peaks, samples, process, record))};
}

}  // namespace

// Among many processes one is always disturbed, so it takes most of those that can tell.
std::vector<Warning> warnings_about_steadiness(const Record& record) {
  const SetList shape_of_set = first_sets_alike(record.plan->inputs);
  const bool has_shapes = std::ranges::max(shape_of_set) > 0;
  std::vector<Warning> at_new_shapes;
  std::size_t able = 0;
  for (const ProcessRecord& process : record.processes) {
    if (!has_shapes) break;
    const FirstCalls calls(process, shape_of_set);
    const auto repeated = std::ranges::count_if(
        calls.by_shape, [](const auto& shape) { return shape.second.size() > 1; });
    if (std::cmp_less(repeated * 2, calls.by_shape.size()) && process.shape_changes.empty())
      continue;
    ++able;
    if (auto warning = slow_new_shape(calls, process)) at_new_shapes.push_back(std::move(*warning));
  }
  std::vector<Warning> warnings;
  const bool is_slow_at_new_shapes = at_new_shapes.size() * 2 > able;
  if (is_slow_at_new_shapes) warnings.push_back(at_new_shapes.front());

  std::map<std::string, std::size_t> counts;
  for (const ProcessRecord& process : record.processes) {
    // Slow first calls are explained already, and would pass for a slow start.
    auto warning =
        is_slow_at_new_shapes
            ? unsteadiness(FirstCalls(process, shape_of_set).later_samples, process, record)
            : unsteadiness(process.samples, process, record);
    if (!warning || ++counts[warning->code.name()] * 2 <= record.processes.size()) continue;
    warnings.push_back(std::move(*warning));
    break;
  }
  return warnings;
}

}  // namespace ort_runner
