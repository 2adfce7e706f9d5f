#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/conditions.hpp"
#include "core/error.hpp"
#include "core/profile.hpp"
#include "core/readings.hpp"
#include "core/signature.hpp"
#include "core/warning.hpp"
#include "spec/case.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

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
  Cause cause = Cause::kOther;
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
