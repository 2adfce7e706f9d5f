#pragma once

#include <chrono>

#include "core/error.hpp"
#include "core/profile.hpp"
#include "core/readings.hpp"
#include "core/warning.hpp"
#include "result/setup.hpp"

// The raw readings of one case, from which analysis/ makes its result.
namespace ort_runner {

// clang-format off
enum class Phase : std::uint8_t { kRuntime, kInputs, kLoad, kWarmup, kMeasure, kMemory, kOutputs,
                                  kOptimize, kCompile, kProfile };
inline constexpr std::array kPhaseNames{"runtime", "inputs", "load", "warmup", "measure", "memory",
                                        "outputs", "optimize", "compile", "profile"};
// clang-format on
constexpr const auto& names_of(Phase) { return kPhaseNames; }

struct Failure {
  Phase phase = Phase::kRuntime;
  Error error = run_failed("");
  int signal = 0;  // of an interrupt

  bool is_interrupt() const { return error.cause() == Cause::kInterrupted; }
};

// What is settled before any process starts.
struct Prepared {
  std::chrono::system_clock::time_point started;
  Case measured;
  DeviceInfo device;
  ModelInfo model;
  InputPlan plan;
  AxisSizes fixed_dims;
  std::optional<InputSearch> search;
  std::vector<Warning> warnings;
};

// One fresh process. Whatever it gathered before a failure stays in it.
struct ProcessRecord {
  std::optional<RuntimeInfo> runtime;
  std::optional<double> setup_ms;
  Words input_hashes;
  std::optional<LoadResult> load;
  Samples warmup;
  Samples samples;
  std::optional<Usage> usage;  // of its samples, once it has taken them all
  std::int64_t round = 0;

  // These are read in a case's first process, and memory in any whose score it is.
  MemorySnapshots memory;
  std::optional<ArenaUse> arena_loaded;
  std::optional<ArenaUse> arena_ran;
  std::vector<std::optional<Shape>> output_shapes;
  std::vector<OutputFault> output_faults;
  Samples shape_changes;  // from a pass of its own, in which each shape ran twice before the next
  Words log;

  std::optional<Failure> failure;
};

struct Record : Prepared {
  std::vector<ProcessRecord> processes;  // only the last one can have failed
  Conditions conditions;

  // From passes of their own.
  std::vector<Placement> placement;
  std::optional<Work> work;
  std::optional<Profile> profile;

  std::optional<Failure> failure;  // of a process, or of such a pass

  const ProcessRecord& first() const {
    static const ProcessRecord kNeverStarted;
    return processes.empty() ? kNeverStarted : processes.front();
  }
};

}  // namespace ort_runner
