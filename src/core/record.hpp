#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/case.hpp"
#include "core/conditions.hpp"
#include "core/error.hpp"
#include "core/input_plan.hpp"
#include "core/profile.hpp"
#include "core/signature.hpp"

namespace ort_runner {

struct DeviceInfo {
  std::optional<std::string> name;
  std::optional<std::string> os;
  std::optional<std::string> cpu;
  std::string kernel;
  std::string architecture;
  std::int64_t logical_cpus = 0;
  std::int64_t usable_cpus = 0;
  std::optional<std::uint64_t> memory_bytes;
  KeyValues android_properties;
  std::optional<std::string> emulation;  // how the CPU is emulated, as a clause
};

struct RuntimeInfo {
  std::string version;
  std::string path;
  std::string build;
  double load_ms = 0;  // dlopen and the environment
  std::string name = "ONNX Runtime";
};

struct ProviderStatus {
  std::string name;
  std::optional<std::string> problem;  // empty when the provider ran a test model
};

struct Placement {
  std::string provider;
  std::int64_t nodes = 0;
  std::map<std::string, std::int64_t> operators;  // known only when providers share the graph
};

// How a provider was set up.
struct ProviderChoice {
  KeyValues options;  // with this program's defaults
  std::optional<std::string> plugin;
  std::optional<std::string> emulation;  // as in DeviceInfo
};

struct LoadResult {
  double load_ms = 0;
  std::vector<Placement> placement;  // empty where only a verbose log would tell
  ProviderChoice provider;
  std::optional<std::int64_t> session_threads;
};

// A process's memory, split by who is responsible for it.
struct MemoryUsage {
  std::uint64_t anonymous_pss = 0;
  std::uint64_t anonymous_rss = 0;
  std::uint64_t anonymous_private_dirty = 0;
  std::uint64_t model_file_pss = 0;
  std::uint64_t model_file_rss = 0;
  std::uint64_t model_file_mapped = 0;
  std::uint64_t other_file_rss = 0;
  std::uint64_t swapped = 0;
};

// The state at the end of one phase.
struct MemorySnapshot {
  MemoryUsage held;     // as the phase left it
  MemoryUsage trimmed;  // after free heap was returned to the system
  bool heap_returned = false;
  std::uint64_t peak_rss = 0;
  bool peak_was_reset = false;  // whether peak_rss covers this phase alone
};

// The runtime's own count of its CPU arena, which holds weights too.
struct ArenaUse {
  std::uint64_t in_use = 0;
  std::uint64_t most_in_use = 0;
};

// A snapshot is missing where the run did not get that far, or /proc could not be read.
struct MemorySnapshots {
  std::optional<MemorySnapshot> runtime;
  std::optional<MemorySnapshot> inputs;
  std::optional<MemorySnapshot> loaded;
  std::optional<MemorySnapshot> timed;
  std::optional<MemorySnapshot> ran;  // one more inference, from a trimmed heap
};

// An output that suggests that the inputs did not cause the model's real work.
struct OutputFault {
  std::string name;
  bool is_empty = false;
  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;
};

// A search for inputs that run, made after the planned ones failed.
struct InputSearch {
  std::int64_t trials = 0;
  double duration_ms = 0;
  bool found = false;
  std::string first_error;
};

// One process's share of a record's samples, which are stored in the order of the processes.
struct ProcessResult {
  double load_ms = 0;
  std::size_t warmup_count = 0;
  std::size_t sample_count = 0;
  Usage usage;  // of the measured inferences
  double runtime_load_ms = 0;
  double runtime_setup_ms = 0;
  std::optional<std::uint64_t> footprint_bytes;
  std::optional<std::int64_t> round;  // of a comparison

  // Of all threads, per measured inference.
  double cpu_ms() const { return usage.cpu_seconds * 1000 / static_cast<double>(sample_count); }
};

struct Failure {
  std::string phase;
  std::string message;
  ErrorKind kind = ErrorKind::kRunFailed;
  int signal = 0;  // not 0 when the run was interrupted
};

// The raw result of measuring one case. Whatever was gathered before a failure stays in it.
struct Record {
  std::chrono::system_clock::time_point started;
  Case measured;
  DeviceInfo device;
  ModelInfo model;
  InputPlan plan;
  AxisSizes fixed_dims;
  std::optional<RuntimeInfo> runtime;
  std::optional<double> runtime_setup_ms;
  std::optional<LoadResult> load;
  std::vector<double> warmup_ms;
  std::vector<double> samples_ms;
  std::vector<double> delays_ms;  // with a rate: how long after its time each sample started
  // From a pass of its own, in which each shape of the cycle ran twice before the next.
  std::vector<double> shape_change_ms;
  std::vector<ProcessResult> processes;  // those that finished their schedule
  std::vector<std::optional<Shape>> output_shapes;
  std::vector<OutputFault> output_faults;
  std::optional<InputSearch> search;
  MemorySnapshots memory;
  std::optional<ArenaUse> arena_loaded;
  std::optional<ArenaUse> arena_ran;
  Conditions conditions;
  std::optional<Work> work;
  std::optional<Profile> profile;
  std::optional<std::string> profile_path;
  std::vector<std::string> runtime_log;
  std::vector<Warning> warnings;
  std::optional<Failure> failure;

  // Of the processes that finished, with the number of their samples.
  std::pair<Usage, std::size_t> total_usage() const {
    std::pair<Usage, std::size_t> total;
    for (const ProcessResult& process : processes) {
      total.first.add(process.usage);
      total.second += process.sample_count;
    }
    return total;
  }
};

}  // namespace ort_runner
