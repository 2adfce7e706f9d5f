#pragma once

#include "core/members.hpp"
#include "core/text.hpp"
#include "result/reading.hpp"

// The parts of a report that come from the samples.
namespace ort_runner {

// clang-format off
struct ColdStartSteps {
  FIELD(Reading<double>, library_load_ms, "As runtime_load_ms. For the python engine, the interpreter's start and the import.");
  FIELD(Reading<double>, runtime_setup_ms, "As runtime_setup_ms. An app pays it inside its first session's creation.");
  FIELD(Reading<double>, session_creation_ms, "As load_ms.");
  FIELD(Reading<double>, first_inference_ms, "The very first inference.");
  FIELD(Reading<double>, first_result_ms, "The sum of the four steps in one process. Making the inputs is left out.");
};

struct ColdStart {
  FIELD_AS(ColdStartSteps, median, "", "");
  FIELD_IF_ANY(ColdStartSteps, fastest, "With several processes, the least of each figure. 'processes' has every value.");
  FIELD_IF_ANY(ColdStartSteps, slowest, "With several processes, the most of each figure.");
};

struct ProcessResult {
  FIELD(std::int64_t, round, "Its turn. In a comparison, the processes of one round ran one after another, and are compared with each other.");
  FIELD(double, runtime_load_ms, "Its loading of the library.");
  FIELD(double, runtime_setup_ms, "Its one-time set-up.");
  FIELD(double, load_ms, "Its session creation.");
  FIELD(double, first_inference_ms, "Its very first inference.");
  FIELD(double, first_result_ms, "The sum of those four.");
  FIELD(std::size_t, warmup_count, "How many of latency.warmup_ms are its.");
  FIELD(std::size_t, sample_count, "How many of latency.samples_ms are its.");
  FIELD(double, duration_ms, "The time that its samples took together, pauses included.");
  FIELD(double, p50_ms, "The median of its samples.");
  FIELD(Reading<double>, cpu_ms, "CPU time per measured inference, of all threads, spinning included.");
  FIELD(std::optional<std::uint64_t>, footprint_bytes, "Runtime, weights and the working set's peak together; null where memory was not read.");
};

struct Throughput {
  FIELD(Reading<double>, inferences_per_second, "Of all callers together, by the wall clock, pauses included.");
  FIELD(Reading<double>, mean_in_flight, "How many inferences were under way at a time, on average.");
};

struct Pacing {
  FIELD(double, period_ms, "The time between two scheduled starts. It is also each call's deadline.");
  FIELD(std::int64_t, calls_due, "The calls that the schedule asked for.");
  FIELD(std::int64_t, calls_not_started, "Those still waiting when --duration ended.");
  FIELD(std::int64_t, missed_deadlines, "The calls that ended more than a period after their scheduled start, and those not started.");
  FIELD(double, response_p50_ms, "The median time from a call's scheduled start to its end, waiting included.");
  FIELD(double, response_p99_ms, "Its 99th percentile.");
  FIELD(double, response_max_ms, "The longest.");
};

struct Endurance {
  FIELD(double, duration_ms, "How long it ran.");
  FIELD(double, burst_p50_ms, "The median of the first tenth of that time, or of the first five seconds.");
  FIELD(double, sustained_p50_ms, "The median of the last quarter.");
  FIELD(std::optional<double>, parted_at_ms, "When the slowdown set in; null if sustained is within 10% of burst, or faster.");
};

struct ShapeResult {
  FIELD(AxisSizes, dims, "The sizes that set it apart.");
  FIELD(std::size_t, sample_count, "How many samples are its. Each came right after another shape.");
  FIELD(Reading<double>, first_ms, "The session's first inference at this shape.");
  FIELD(Reading<double>, p50_ms, "The median of its samples.");
  FIELD(Reading<double>, p50_low_ms, "The lower end of that median's 95% interval.");
  FIELD(Reading<double>, p50_high_ms, "The upper end.");
  FIELD(Reading<double>, p99_ms, "Their 99th percentile.");
  FIELD(Reading<double>, repeated_p50_ms, "Its median right after the same shape, from a later pass that ran each shape twice.");
  FIELD(Reading<double>, change_cost_ms, "In that pass, the median of the first call's time less the second's.");
  FIELD(Reading<double>, change_cost_low_ms, "The lower end of that cost's 95% interval.");
  FIELD(Reading<double>, change_cost_high_ms, "The upper end.");
};

struct Latency {
  FIELD(std::size_t, sample_count, "How many inferences were measured, warm-up excluded.");
  FIELD(Reading<double>, p50_ms, "The median. All percentiles are nearest-rank, so each is a real sample.");
  FIELD(Reading<double>, p90_ms, "The 90th percentile. Below 10 samples it is the maximum.");
  FIELD(Reading<double>, p95_ms, "The 95th percentile. Below 20 samples it is the maximum.");
  FIELD(Reading<double>, p99_ms, "The 99th percentile. Below 100 samples it is the maximum.");
  FIELD(Reading<double>, p50_low_ms, "The lower end of p50's 95% interval, which allows for samples that are not independent. It ends at min_ms or max_ms at the furthest, and then covers less.");
  FIELD(Reading<double>, p50_high_ms, "The upper end.");
  FIELD(bool, p50_interval_spans_processes, "True if it also allows for the differences between processes, which takes three of them.");
  FIELD(Reading<double>, mean_ms, "The mean.");
  FIELD(Reading<double>, stddev_ms, "The sample standard deviation. It describes the spread, and is no error bar.");
  FIELD(Reading<double>, min_ms, "The fastest sample.");
  FIELD(Reading<double>, max_ms, "The slowest sample.");
  FIELD(Reading<double>, warmup_first_ms, "The very first inference.");
  FIELD(Reading<double>, warmup_mean_ms, "The mean of the warm-up.");
  FIELD(std::vector<double>, warmup_ms, "Every warm-up inference, in order. They are in none of the statistics above.");
  FIELD(std::vector<double>, samples_ms, "Every measured inference, in order.");
  FIELD(std::vector<std::size_t>, sample_sets, "The data set or shape that each of those ran on, counted from 0; empty if there is only one.");
};
// clang-format on

}  // namespace ort_runner
