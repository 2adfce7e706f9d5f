#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/loop_check.hpp"
#include "core/text.hpp"

// What the device and a worker tell about themselves.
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
  std::optional<std::string> bundle_source;
  KeyValues thread_environment;  // the variables that replace the runtime's thread counts
  bool has_proc_files = true;    // Linux's, with sensors, frequencies and control groups
  bool counts_switches_and_faults = true;
  double cpu_time_step_s = 0;  // where CPU time is only sampled at each tick
};

struct RuntimeInfo {
  std::string version;
  std::string path;
  std::string build;
  double load_ms = 0;  // dlopen and the environment
  std::string name = "ONNX Runtime";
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

// One model of several that a process holds.
struct StageLoad {
  double load_ms = 0;
  std::optional<std::uint64_t> bytes;  // what it added and kept, its mapped files included
};

struct LoadResult {
  double load_ms = 0;
  std::vector<Placement> placement;  // empty where only a verbose log would tell
  ProviderChoice provider;
  std::optional<std::int64_t> session_threads;
  std::vector<StageLoad> stages;  // by model
  std::int64_t parts = 0;         // that each sample will have
};

// One inference.
struct Sample {
  double ms = 0;
  std::size_t set = 0;              // the data set, or the shape of a cycle, that it ran on
  double delay_ms = 0;              // with a rate: how long after its time it started
  std::uint32_t audio_samples = 0;  // that it made, where those are counted
};

using Samples = std::vector<Sample>;

// The times within one sample, where its step notes them.
struct SampleParts {
  std::size_t set = 0;
  std::vector<double> token_ms;  // the wait for each token, the first one included
  // By model, and inside the runtime.
  std::vector<double> prompt_ms;  // before the first token
  std::vector<double> steps_ms;
};

using SetList = std::vector<std::size_t>;

// How Linux, Windows and macOS count a process's memory.
enum class MemoryTerms : std::uint8_t { kPss, kWorkingSet, kFootprint };
inline constexpr std::array<std::string_view, 3> kMemoryTermsNames{"pss", "working set",
                                                                   "footprint"};
constexpr const auto& names_of(MemoryTerms) { return kMemoryTermsNames; }

// A process's memory, split by who is responsible for it. The names are Linux's. The other systems
// divide no page among its users, and have one figure for all three kinds of anonymous memory: the
// private working set, or the footprint.
struct MemoryUsage {
  std::uint64_t anonymous_pss = 0;
  std::uint64_t anonymous_rss = 0;
  std::uint64_t anonymous_private_dirty = 0;
  std::uint64_t model_file_pss = 0;
  std::uint64_t model_file_rss = 0;
  std::uint64_t model_file_mapped = 0;
  std::uint64_t other_file_rss = 0;
  std::uint64_t swapped = 0;
  std::uint64_t committed = 0;  // on Windows
};

// The state at the end of one phase.
struct MemorySnapshot {
  MemoryUsage held;     // as the phase left it
  MemoryUsage trimmed;  // after free heap was returned to the system
  bool heap_returned = false;
  std::uint64_t peak_rss = 0;
  bool peak_was_reset = false;            // whether peak_rss covers this phase alone
  MemoryTerms terms = MemoryTerms::kPss;  // a footprint's peak_rss has no pages of files
};

// The runtime's own count of its CPU arena, which holds weights too.
struct ArenaUse {
  std::uint64_t in_use = 0;
  std::uint64_t most_in_use = 0;
  std::uint64_t reserved = 0;  // all its regions, touched or not
};

// What a process holds between two calls, by three counts. A leak can hide from one of them for
// long: in pages that are resident already, or in a region that the arena took earlier.
struct MemoryLevel {
  std::uint64_t resident = 0;  // without pages of files
  std::uint64_t heap = 0;      // in use; this and the next are 0 where they are not known
  std::uint64_t arena = 0;
};

struct MemoryLevels {
  std::optional<MemoryLevel> warm;  // near the end of the warm-up
  MemoryLevel now;
};

// Untimed calls after the measurement, and by how much each count rose over them.
struct MemoryStretch {
  std::int64_t calls = 0;
  MemoryLevel rise;
  MemorySnapshot end;
};

// How memory went on after the timed calls.
struct MemoryCourse {
  enum class End : std::uint8_t { kNotFollowed, kLevel, kGrowing, kCutShort };
  End end = End::kNotFollowed;
  std::vector<MemoryStretch> stretches;  // none where the timed calls showed it to be level
};

// A snapshot is missing where the run did not get that far, or the system did not tell.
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
  std::optional<std::int64_t> first_call;  // of a stream, counted from 0 with its warm-up
  std::int64_t calls = 0;                  // of a stream, that had NaN or infinities
};

}  // namespace ort_runner
