#pragma once

#include <chrono>
#include <span>

#include "core/error.hpp"
#include "core/readings.hpp"
#include "core/warning.hpp"
#include "result/explanation.hpp"
#include "spec/wiring.hpp"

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
  int signal = 0;  // not 0 for an interrupt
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
  ModelSet files;                // of which `model` is the sum
  std::optional<Wiring> wiring;  // with --generate or --stream, and for a language model's accuracy
  std::vector<StatePair> states;
  std::optional<Media> media;

  bool generates() const { return wiring && wiring->new_tokens > 0; }
  bool streams() const { return wiring && !generates() && !scores_prompt(); }
  bool scores_prompt() const { return wiring && wiring->scores_prompt(); }
};

// One fresh process. Whatever it gathered before a failure stays in it.
struct ProcessRecord {
  std::optional<RuntimeInfo> runtime;
  std::optional<double> setup_ms;
  std::vector<Words> input_hashes;  // by data set
  std::optional<LoadResult> load;
  Samples warmup;
  Samples samples;
  std::vector<GenerationTimes> generations;  // the parts of those samples
  std::optional<Usage> usage;                // of its samples, once it has taken them all
  std::int64_t round = 0;
  double timed_at_s = 0;  // when it took its last sample, by the schedule's clock

  // These are read in a case's first process, and memory in any whose score it is.
  MemorySnapshots memory;
  std::optional<ArenaUse> arena_loaded;
  std::optional<ArenaUse> arena_ran;
  std::vector<std::optional<Shape>> output_shapes;
  std::vector<OutputFault> output_faults;
  std::vector<GenerationCheck> checks;  // by data set
  Samples shape_changes;  // from a pass of its own, in which each shape ran twice before the next
  Words log;

  std::optional<Failure> failure;
};

struct Profile {
  std::string part;  // of a generation
  std::string path;  // of the trace
  std::size_t inferences = 0;
  std::vector<NodeResult> nodes;  // the costliest first
  // Inferences of one session, with the profiler on and then off.
  std::vector<double> profiled_ms;
  std::vector<double> unprofiled_ms;
};

struct Record : Prepared {
  std::vector<ProcessRecord> processes;  // only the last one can have failed
  Conditions conditions;
  SetList pass;  // the data sets that each process times, once the first one has settled that

  // From passes of their own.
  std::vector<Placement> placement;
  std::optional<Work> work;
  Denormals denormals;
  std::optional<Profile> profile;
  std::vector<Profile> part_profiles;

  std::optional<Failure> failure;  // of a process, or of such a pass

  void add(ProcessRecord process) {
    failure = process.failure;
    processes.push_back(std::move(process));
  }

  const ProcessRecord& first() const {
    static const ProcessRecord kNeverStarted;
    return processes.empty() ? kNeverStarted : processes.front();
  }

  // Those that took all their samples.
  std::span<const ProcessRecord> finished() const {
    return {processes.begin(),
            std::ranges::find_if(processes, [](const auto& p) { return !p.usage; })};
  }

  std::size_t sample_count() const {
    std::size_t count = 0;
    for (const ProcessRecord& process : processes) count += process.samples.size();
    return count;
  }

  bool is_interrupted() const { return failure && failure->signal != 0; }
};

}  // namespace ort_runner
