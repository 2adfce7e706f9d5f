#pragma once

#include "core/conditions.hpp"
#include "core/readings.hpp"
#include "result/setup.hpp"

// The parts of a report that say where the time and the memory went.
namespace ort_runner {

// clang-format off
struct Advice {
  FIELD(std::string, code, "slow_int8, slow_int4, slow_fp16, denormal_weights, cpu_fallback, io_quantization or large_arena.");
  FIELD(std::string, message, "The evidence, and what it suggests.");
  FIELD(Words, command, "The command that would test it, one word each. A name in capitals is for you to replace.");
};

struct PlacementResult {
  FIELD(std::string, provider, "The provider, as --provider spells it.");
  FIELD(std::int64_t, nodes, "Its nodes, without copies that the runtime inserted. A compiled partition counts as one.");
  FIELD(std::optional<Counts>, operators, "How many nodes it has of each operator type, or compiled; null when one provider has the whole graph.");
};

struct InsertedNodes {
  FIELD(std::size_t, casts, "Casts.");
  FIELD(std::size_t, transposes, "Transposes, and changes of the memory layout.");
  FIELD(std::size_t, copies, "Copies to or from a device.");
  FIELD(double, time_ms, "Their time per inference.");
  FIELD(double, share, "That, as a share of node_time_ms.");
};

struct OperatorResult {
  FIELD_AS(std::string, op, "operator", "Its name. A partition that a provider compiled is one operator.");
  FIELD(double, share, "Of node_time_ms, from 0 to 1.");
  FIELD(double, time_ms, "Its time per inference.");
  FIELD(std::size_t, nodes, "How many of its nodes ran.");
  FIELD(Words, providers, "Where they ran.");
};

struct NodeResult {
  FIELD(std::string, name, "Its name in the optimised graph.");
  FIELD_AS(std::string, op, "operator", "Its operator type.");
  FIELD(std::string, provider, "Where it ran. For a GPU, the time is the host's, and may be only that of queueing the work.");
  FIELD(double, share, "Of node_time_ms, from 0 to 1.");
  FIELD(double, time_ms, "Its time per inference: the mean without the fastest and the slowest fifth. An If or a Loop is not charged for the nodes inside it.");
  FIELD(double, calls, "How often it ran per inference.");
  FIELD(Words, input_shapes, "The types and shapes of its inputs in its first call. Weights that the kernel has packed are not among them.");
  FIELD(Words, output_shapes, "Those of its outputs.");
  FIELD(bool, inserted, "Whether it is a cast, transpose or copy that the runtime added.");
};

struct ProfileResult {
  FIELD(std::size_t, inferences, "How many were profiled.");
  FIELD(double, node_time_ms, "The time in all nodes, per inference. The profiler counts whole microseconds.");
  FIELD(double, profiled_p50_ms, "The median inference with the profiler on.");
  FIELD(double, unprofiled_p50_ms, "The median of as many in the same session, after it was turned off.");
  FIELD(double, overhead_ms, "Their difference.");
  FIELD(std::optional<bool>, overhead_is_clear, "Whether the first median's interval lies above the second's. If not, overhead_ms may be mere noise. Null below 10 inferences.");
  FIELD(InsertedNodes, inserted, "The nodes that the runtime added to the model's own.");
  FIELD(std::vector<OperatorResult>, operators, "Every operator type of the optimised graph, the costliest first.");
  FIELD(std::vector<NodeResult>, nodes, "The 100 costliest nodes.");
};

struct Compute {
  FIELD(Reading<Count>, macs, "Per inference; null if the work of some node cannot be told.");
  FIELD(Reading<Count>, macs_at_least, "Those that could be counted.");
  FIELD(Reading<double>, macs_per_second, "macs over that data set's p50, so for one caller.");
};

struct ClusterResult {
  FIELD(CpuSet, cpus, "Its CPUs.");
  FIELD(Reading<std::string>, governor, "What sets their frequency.");
  FIELD(Reading<double>, top_frequency_mhz, "The most that the hardware allows.");
  FIELD(Reading<Readings>, frequency_mhz, "That of the fastest of them within the affinity.");
};

struct UsagePerInference {
  FIELD(Reading<double>, cpu_ms, "CPU time. Spinning counts, in the pauses of --rate too.");
  FIELD(Reading<double>, voluntary_context_switches, "Times that a thread gave up its CPU.");
  FIELD(Reading<double>, involuntary_context_switches, "Times that a thread lost it.");
  FIELD(Reading<double>, minor_page_faults, "Pages that were mapped without reading a disk.");
  FIELD(Reading<double>, major_page_faults, "Pages that were read from a disk.");
};

struct CoreDistance {
  FIELD_AS(std::vector<double>, round_trips_ms, "core_round_trips_ms", "In a virtual machine, for a repeated run on several threads: the time that a value took from one CPU to the others and back, around each process.");
  FIELD(std::vector<double>, one_thread_p50s_ms, "With those, in a suite that gates a slowdown: the p50 of each further process on one thread, which that distance does not affect.");
};

struct ConditionsResult {
  FIELD(std::int64_t, usable_cpus, "CPUs within the affinity mask, --cpus and the quota.");
  FIELD(CpuSet, affinity, "The CPUs that the run could be on.");
  FIELD(Reading<double>, cpu_quota, "The tightest cgroup quota, in CPUs.");
  FIELD(Reading<std::uint64_t>, throttled_periods, "How often that quota stopped the control group.");
  FIELD(Reading<double>, throttled_ms, "For how long, summed over its CPUs.");
  FIELD(std::vector<ClusterResult>, clusters, "The CPUs that the program may use, grouped by speed, the slowest first.");
  FIELD(Reading<Readings>, temperature_celsius, "The hottest of the processor's sensors, or of all sensors if none is named as the processor's.");
  FIELD(Reading<std::string>, temperature_sensor, "The one that gave the highest reading.");
  FIELD(Reading<std::uint64_t>, battery_percent, "The charge at the start.");
  FIELD(Reading<std::string>, battery_status, "charging, discharging, not charging, full or unknown.");
  FIELD(Reading<double>, other_load_cpus, "How many CPUs of the affinity other programs or a hypervisor kept busy. For under a quarter of a second of timing, it is read right afterwards.");
  FIELD(UsagePerInference, per_inference, "What the measuring process used, over all its threads, divided by the measured inferences.");
  FIELD_AS(CoreDistance, core_distance, "", "");
};

struct WeightsMemory {
  FIELD(Reading<std::uint64_t>, pss_bytes, "On Linux and Android, resident memory, with shared pages divided among their users. Includes mapped weights that inference touched.");
  FIELD(Reading<std::uint64_t>, private_dirty_bytes, "The part that the system cannot drop and read again from a file.");
  FIELD(Reading<std::uint64_t>, mapped_bytes, "Weights mapped from the model's files, touched or not.");
  FIELD(Reading<std::uint64_t>, mapped_resident_bytes, "The part of mapped_bytes that was in memory after the run. macOS counts it whichever process read it in.");
  FIELD(Reading<std::uint64_t>, total_bytes, "The figure to quote on any system: pss_bytes, or else the private working set or the footprint, plus mapped_resident_bytes.");
  FIELD_IF_ANY(std::uint64_t, private_working_set_bytes, "On Windows, resident pages that no other process can share.");
  FIELD_IF_ANY(std::uint64_t, commit_bytes, "On Windows, private memory that counts against the commit limit, touched or not.");
  FIELD_IF_ANY(std::uint64_t, footprint_bytes, "On macOS, the physical footprint: dirty pages, compressed ones included.");
};

struct WorkingSet {
  FIELD(Reading<std::uint64_t>, pss_bytes, "What stayed resident between inferences.");
  FIELD(Reading<std::uint64_t>, private_dirty_bytes, "The private dirty part of that.");
  FIELD(Reading<std::uint64_t>, peak_bytes, "The most at any moment of one more inference, run after the timed ones.");
  FIELD(Reading<std::uint64_t>, all_calls_peak_bytes, "The most at any moment of any call, in any process whose memory was read. It counts the freed heap that piles up from call to call. The model needs this and its weights.");
  FIELD(Reading<std::uint64_t>, total_bytes, "What stayed between inferences, on any system: pss_bytes, or else the private working set or the footprint.");
  FIELD_IF_ANY(std::uint64_t, private_working_set_bytes, "On Windows, that figure under the system's own name.");
  FIELD_IF_ANY(std::uint64_t, commit_bytes, "On Windows, what stayed committed, touched or not.");
  FIELD_IF_ANY(std::uint64_t, footprint_bytes, "On macOS, that figure under the system's own name.");

  // Reports of earlier releases have only one call's.
  std::optional<std::uint64_t> highest_peak() const { return all_calls_peak_bytes ? all_calls_peak_bytes.get() : peak_bytes.get(); }
};

// The part of the weights or the working set that is in no file.
std::optional<std::uint64_t> private_part_of(const auto& share) {
  if (share.private_working_set_bytes) return share.private_working_set_bytes;
  return share.footprint_bytes ? share.footprint_bytes : share.private_dirty_bytes.get();
}

struct Memory {
  FIELD(WeightsMemory, weights, "What loading added and kept: weights in the runtime's layout, and the graph.");
  FIELD(WorkingSet, working_set, "What inference added: activations, outputs and the arena that holds them.");
  FIELD(Reading<std::uint64_t>, growth_bytes_per_call, "What each call adds and keeps, where that did not end in further, untimed calls. Null once memory has levelled off.");
  FIELD(Reading<std::uint64_t>, arena_peak_bytes, "The most that inferences' tensors held in the CPU arena at once, by the runtime's own count. The arena may keep far more.");
  FIELD(Reading<std::uint64_t>, inputs_bytes, "What making the inputs added. Not part of the model's share. tract holds them twice.");
  FIELD(std::optional<std::uint64_t>, largest_set_bytes, "With several data sets, the largest one's share of inputs_bytes, since an app holds one at a time.");
  FIELD(Reading<std::uint64_t>, runtime_bytes, "The resident size before the model: program (or interpreter), runtime and an empty session.");
  FIELD(Reading<std::uint64_t>, allocator_slack_bytes, "Freed heap that the allocator kept: the larger of after loading and after running. An app that never trims holds it too, so what running left is part of working_set.all_calls_peak_bytes.");
  FIELD(Reading<std::uint64_t>, load_peak_bytes, "The most that loading added at any moment.");
  FIELD(Reading<std::uint64_t>, peak_rss_bytes, "The whole process's largest resident size, everything included.");
  FIELD_IF_ANY(std::uint64_t, peak_footprint_bytes, "On macOS, the whole process's largest footprint.");
  FIELD_IF_ANY(MemoryTerms, terms, "How the system counts: 'pss' on Linux and Android, 'working set' on Windows, 'footprint' on macOS.");

  std::optional<std::uint64_t> process_peak() const { return peak_footprint_bytes ? peak_footprint_bytes : peak_rss_bytes.get(); }

  // Weights plus the peak over all calls. PSS alone would shrink when another process maps the file.
  std::optional<std::uint64_t> model_bytes() const {
    const auto peak = working_set.highest_peak();
    if (!weights.total_bytes || !peak) return std::nullopt;
    const std::uint64_t unshared = private_part_of(weights).value_or(0) + weights.mapped_resident_bytes.value_or(0);
    return std::max(*weights.total_bytes, unshared) + *peak;
  }

  // While loading, or while running with one set of inputs.
  std::optional<std::uint64_t> largest_need() const {
    const auto running = model_bytes();
    if (!running || !load_peak_bytes || !inputs_bytes) return std::nullopt;
    return std::max(*load_peak_bytes, *running + largest_set_bytes.value_or(*inputs_bytes));
  }
};
// clang-format on

}  // namespace ort_runner
