#pragma once

#include <memory>
#include <span>

#include "core/error.hpp"
#include "result/answers.hpp"
#include "result/explanation.hpp"
#include "spec/plan.hpp"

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

  // A signal ends the whole command, and so does a file that changed.
  bool is_interrupt() const { return signal != 0 || error.cause() == Cause::kFileChanged; }
};

using OptimizedWeights = std::map<ElementType, std::uint64_t>;  // their bytes

// Of weights that take far more memory than their files, from further loads.
struct WeightTrials {
  std::optional<OptimizedWeights> optimized;  // of the graph as the runtime changed it
  std::optional<std::uint64_t> unpacked_bytes;
  std::optional<std::uint64_t> without_arena_bytes;
};

// One fresh process. Whatever it gathered before a failure stays in it.
struct ProcessRecord {
  std::optional<RuntimeInfo> runtime;
  std::optional<double> setup_ms;
  std::vector<Words> input_hashes;  // by data set
  std::optional<LoadResult> load;
  Samples warmup;
  Samples samples;
  std::vector<SampleParts> parts;  // of those samples
  std::optional<Usage> usage;      // of its samples, once it has taken them all
  std::int64_t round = 0;
  double timed_at_s = 0;  // when it took its last sample, by the schedule's clock

  // These are read in a case's first process, and memory in others too.
  MemorySnapshots memory;
  MemoryCourse memory_course;
  std::optional<ArenaUse> arena_loaded;
  std::optional<ArenaUse> arena_ran;
  std::vector<std::optional<Shape>> output_shapes;
  std::vector<OutputFault> output_faults;
  std::vector<GenerationCheck> checks;  // by data set
  Samples shape_changes;                // from a pass of its own, which ran shapes again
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

struct Record {
  std::shared_ptr<const Plan> plan = std::make_shared<const Plan>();
  std::vector<ProcessRecord> processes;         // only the last one can have failed
  std::vector<ProcessRecord> memory_processes;  // of which only the memory counts
  Conditions conditions;
  CoreDistance core_distance;
  SetList pass;  // the data sets that each process times, once the first one has settled that

  // From passes of their own.
  std::optional<InputSearch> search;
  KeyValues file_hashes;  // by path
  std::vector<Placement> placement;
  std::optional<Work> work;
  Denormals denormals;
  WeightTrials weight_trials;
  std::optional<Profile> profile;
  std::vector<Profile> part_profiles;
  std::vector<SavedAnswers> answers;

  std::optional<Failure> failure;  // of a process, or of such a pass
  std::vector<Warning> warnings;   // that came up after planning

  // Later processes follow a changed copy. Whoever shares the old plan keeps it as it was.
  void replan(const auto& change) {
    auto next = std::make_shared<Plan>(*plan);
    change(*next);
    plan = std::move(next);
  }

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

  bool is_interrupted() const { return failure && failure->is_interrupt(); }
};

}  // namespace ort_runner
