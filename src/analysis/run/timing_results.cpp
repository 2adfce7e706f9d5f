#include "analysis/run/timing_results.hpp"

#include <cmath>

#include "analysis/run/run_result.hpp"
#include "analysis/statistics/series.hpp"
#include "analysis/statistics/steadiness.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kFewestProcessesAsBlocks = 3;
// A run is long when it was asked to be, or turned out to be.
constexpr double kLongDurationSeconds = 1;
constexpr double kLongRunSeconds = 10;

Reading<double> quantile_of_any(std::span<const double> values, double share) {
  return values.empty() ? Reading<double>() : quantile(values, share);
}

void set_interval(const Record& record, const std::optional<Interval>& interval,
                  Reading<double>& low, Reading<double>& high) {
  low.reason = high.reason = record.finished().empty() ? "" : "an interval needs 10 samples";
  set_ends(interval, low, high);
}

// The process's first inference, on any data set or on that one.
Reading<double> first_inference_ms(const ProcessRecord& process,
                                   std::optional<std::size_t> set = {}) {
  for (const Samples* samples : {&process.warmup, &process.samples}) {
    const auto first =
        std::ranges::find_if(*samples, [&](const Sample& s) { return !set || s.set == *set; });
    if (first != samples->end()) return first->ms;
  }
  return {};
}

ColdStartSteps cold_start_steps(const ProcessRecord& process) {
  ColdStartSteps steps{.runtime_setup_ms = process.setup_ms,
                       .first_inference_ms = first_inference_ms(process)};
  if (process.runtime) steps.library_load_ms = process.runtime->load_ms;
  if (process.load) steps.session_creation_ms = process.load->load_ms;
  if (process.runtime && process.setup_ms && process.load && steps.first_inference_ms) {
    steps.first_result_ms = process.runtime->load_ms + *process.setup_ms + process.load->load_ms +
                            *steps.first_inference_ms;
  }
  return steps;
}

ColdStart cold_start_of(const Record& record) {
  if (record.finished().size() < 2) return {cold_start_steps(record.first())};
  std::map<std::string_view, Times> by_step;
  for (const ProcessRecord& process : record.finished()) {
    const ColdStartSteps steps = cold_start_steps(process);
    for_each_member(steps, [&](const FieldInfo& step, const auto& ms) {
      by_step[step.key].push_back(ms.value());
    });
  }
  const auto at = [&](double share) {
    ColdStartSteps steps;
    for_each_member(
        steps, [&](const FieldInfo& step, auto& ms) { ms = quantile(by_step[step.key], share); });
    return steps;
  };
  return {at(0.5), at(0), at(1)};
}

ProcessResult process_result(const ProcessRecord& process, const DeviceInfo& device) {
  const ColdStartSteps steps = cold_start_steps(process);
  const Usage& usage = process.usage.value();
  return {.round = process.round,
          .runtime_load_ms = steps.library_load_ms.value(),
          .runtime_setup_ms = steps.runtime_setup_ms.value(),
          .load_ms = steps.session_creation_ms.value(),
          .first_inference_ms = steps.first_inference_ms.value(),
          .first_result_ms = steps.first_result_ms.value(),
          .warmup_count = process.warmup.size(),
          .sample_count = process.samples.size(),
          .duration_ms = usage.seconds * 1000,
          .p50_ms = median(times_of(process.samples)),
          .cpu_ms = cpu_ms_of(usage, static_cast<double>(process.samples.size()), device),
          .footprint_bytes = footprint_of(process)};
}

Latency latency_of(const Record& record) {
  Latency latency{.sample_count = record.sample_count()};
  Times& all = latency.samples_ms;
  all.reserve(latency.sample_count);  // so that the blocks stay where they are
  std::vector<std::span<const double>> blocks;
  for (const ProcessRecord& process : record.processes) {
    for (const Sample& sample : process.warmup) latency.warmup_ms.push_back(sample.ms);
    for (const Sample& sample : process.samples) {
      all.push_back(sample.ms);
      if (record.plan->inputs.set_count() > 1) latency.sample_sets.push_back(sample.set);
    }
    if (record.finished().size() >= kFewestProcessesAsBlocks && !process.samples.empty()) {
      blocks.push_back(std::span(all).last(process.samples.size()));
    }
  }
  latency.p50_ms = quantile_of_any(all, 0.5);
  latency.p90_ms = quantile_of_any(all, 0.9);
  latency.p95_ms = quantile_of_any(all, 0.95);
  latency.p99_ms = quantile_of_any(all, 0.99);
  set_interval(record, median_interval(all, blocks), latency.p50_low_ms, latency.p50_high_ms);
  latency.p50_interval_spans_processes = !blocks.empty();
  if (!all.empty()) {
    latency.mean_ms = mean_of(all);
    latency.min_ms = std::ranges::min(all);
    latency.max_ms = std::ranges::max(all);
    latency.stddev_ms.reason = "it needs two samples";
  }
  if (all.size() > 1)
    latency.stddev_ms = std::sqrt(squares_about_mean(all) / static_cast<double>(all.size() - 1));
  if (!latency.warmup_ms.empty()) {
    latency.warmup_first_ms = latency.warmup_ms.front();
    latency.warmup_mean_ms = mean_of(latency.warmup_ms);
  } else if (record.plan->schedule().warmup == 0) {
    latency.warmup_first_ms.reason = latency.warmup_mean_ms.reason = "there was no warm-up";
  }
  return latency;
}

Throughput throughput_of(const Record& record) {
  double seconds = 0;
  double count = 0;
  double busy_ms = 0;
  for (const ProcessRecord& process : record.finished()) {
    seconds += process.usage.value().seconds;
    count += static_cast<double>(process.samples.size());
    for (const Sample& sample : process.samples) busy_ms += sample.ms;
  }
  return seconds > 0 ? Throughput{count / seconds, busy_ms / 1000 / seconds} : Throughput();
}

std::optional<Pacing> pacing_of(const Record& record) {
  const Schedule& schedule = record.plan->schedule();
  if (!schedule.rate_hz || record.sample_count() == 0) return std::nullopt;
  const double period = 1000 / *schedule.rate_hz;
  Times responses;
  std::int64_t unstarted = 0;
  for (const ProcessRecord& process : record.processes) {
    for (const Sample& sample : process.samples) responses.push_back(sample.delay_ms + sample.ms);
    if (process.usage && schedule.duration_s && process.usage->seconds >= *schedule.duration_s) {
      unstarted += std::max<std::int64_t>(schedule.most_calls() - std::ssize(process.samples), 0);
    }
  }
  const auto late = std::ranges::count_if(responses, [&](double ms) { return ms > period; });
  return Pacing{period,
                std::ssize(responses) + unstarted,
                unstarted,
                late + unstarted,
                median(responses),
                quantile(responses, 0.99),
                quantile(responses, 1)};
}

std::optional<Endurance> endurance_of(const Record& record) {
  const Schedule& schedule = record.plan->schedule();
  const ProcessRecord& first = record.first();
  const Times ends = end_times_ms(times_of(first.samples), schedule.callers, schedule.rate_hz,
                                  first.usage ? std::optional(first.usage->seconds) : std::nullopt);
  const bool is_asked = schedule.duration_s >= kLongDurationSeconds && !schedule.precision;
  const double least_ms = (is_asked ? kLongDurationSeconds * 0.9 : kLongRunSeconds) * 1000;
  if (ends.empty() || ends.back() < least_ms) return std::nullopt;
  return burst_and_sustained(levelled(first.samples), ends,
                             record.plan->traits().times_tokens ? 1 : 3);
}

std::vector<ShapeResult> shapes_of(const Record& record) {
  if (record.plan->inputs.cycle.empty()) return {};
  TimesBySet samples = times_by_set(record.processes);
  TimesBySet repeated;
  TimesBySet costs;
  const Samples& pairs = record.first().shape_changes;
  for (std::size_t i = 1; i < pairs.size(); ++i) {
    if (pairs[i].set != pairs[i - 1].set) continue;
    repeated[pairs[i].set].push_back(pairs[i].ms);
    costs[pairs[i].set].push_back(pairs[i - 1].ms - pairs[i].ms);
  }
  std::vector<ShapeResult> shapes;
  for (std::size_t set = 0; set < record.plan->inputs.cycle.size(); ++set) {
    ShapeResult shape{.dims = record.plan->inputs.cycle[set],
                      .sample_count = samples[set].size(),
                      .first_ms = first_inference_ms(record.first(), set),
                      .p50_ms = quantile_of_any(samples[set], 0.5),
                      .p99_ms = quantile_of_any(samples[set], 0.99),
                      .repeated_p50_ms = quantile_of_any(repeated[set], 0.5),
                      .change_cost_ms = quantile_of_any(costs[set], 0.5)};
    set_interval(record, median_interval(samples[set]), shape.p50_low_ms, shape.p50_high_ms);
    set_interval(record, median_interval(costs[set]), shape.change_cost_low_ms,
                 shape.change_cost_high_ms);
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

}  // namespace

void add_timing(const Record& record, Run& run) {
  const ColdStartSteps first = cold_start_steps(record.first());
  run.runtime_load_ms = first.library_load_ms;
  run.runtime_setup_ms = first.runtime_setup_ms;
  run.load_ms = first.session_creation_ms;
  run.cold_start = cold_start_of(record);
  for (const ProcessRecord& process : record.finished())
    run.processes.push_back(process_result(process, record.plan->device));
  run.throughput = throughput_of(record);
  run.pacing = pacing_of(record);
  run.endurance = endurance_of(record);
  run.shapes = shapes_of(record);
  run.latency = latency_of(record);
}

double fewest_cpu_seconds(const DeviceInfo& device) {
  constexpr double kFewestSteps = 10;
  return kFewestSteps * device.cpu_time_step_s;
}

Reading<double> cpu_ms_of(const Usage& usage, double inferences, const DeviceInfo& device) {
  if (usage.cpu_seconds < fewest_cpu_seconds(device)) {
    return {std::nullopt,
            fmt::format("the system counts it in steps of {:.0f} ms; measure for longer",
                        device.cpu_time_step_s * 1000)};
  }
  return usage.cpu_seconds * 1000 / inferences;
}

std::vector<ProcessRecord> processes_of(const Run& run) {
  const Latency& latency = run.latency;
  std::vector<ProcessRecord> processes;
  std::size_t next = 0;
  for (const ProcessResult& saved : run.processes) {
    ProcessRecord process{
        .usage = Usage{saved.duration_ms / 1000,
                       saved.cpu_ms.value_or(0) / 1000 * static_cast<double>(saved.sample_count)},
        .round = saved.round};
    if (saved.sample_count > latency.samples_ms.size() - next ||
        (!latency.sample_sets.empty() && latency.sample_sets.size() != latency.samples_ms.size())) {
      throw bad_input(
          "one of the reports was changed after it was saved: its counts of samples disagree");
    }
    for (std::size_t i = 0; i < saved.sample_count; ++i, ++next) {
      process.samples.push_back({latency.samples_ms.at(next),
                                 latency.sample_sets.empty() ? 0 : latency.sample_sets.at(next)});
    }
    processes.push_back(std::move(process));
  }
  return processes;
}

}  // namespace ort_runner
