#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor.hpp"

namespace ort_runner {

using KeyValues = std::map<std::string, std::string>;
using AxisSizes = std::map<std::string, std::int64_t>;

inline constexpr std::int64_t kMaxIterations = 10'000'000;
inline constexpr std::int64_t kDefaultIntFillMax = 15;
inline constexpr std::size_t kMostCycledShapes = 64;

enum class Fill : std::uint8_t { kRandom, kOnes, kZeros };
inline constexpr std::array<std::string_view, 3> kFillNames{"random", "ones", "zeros"};

// In the order of the runtime's own levels.
inline constexpr std::array<std::string_view, 5> kLogSeverities{"verbose", "info", "warning",
                                                                "error", "fatal"};

struct InputSettings {
  AxisSizes dims;
  // Axes whose sizes take turns. `dims` has the first size of each.
  std::map<std::string, std::vector<std::int64_t>> dim_cycles;
  std::int64_t default_dim = 1;
  std::map<std::string, Shape> shapes;
  std::optional<Fill> fill;
  std::uint64_t seed = 42;
  std::optional<std::int64_t> int_fill_max;
  std::vector<std::string> archives;  // .npz files and test-data folders
  // By input name. Values and ranges stay text until the input's type is known.
  KeyValues files;
  KeyValues values;
  KeyValues ranges;

  bool operator==(const InputSettings&) const = default;
};

// Whatever is empty here stays at the runtime's own default. Choices keep their flag's spelling.
struct SessionSettings {
  std::string provider = "cpu";
  KeyValues provider_options;
  std::optional<std::string> provider_library;
  std::optional<std::int64_t> threads;
  std::optional<std::int64_t> inter_op_threads;
  std::optional<std::string> execution_mode;
  std::optional<bool> intra_op_spinning;
  std::optional<bool> inter_op_spinning;
  std::optional<std::string> graph_optimization_level;
  bool disable_cpu_arena = false;
  bool disable_mem_pattern = false;
  KeyValues session_config;
  std::vector<std::string> custom_ops;
};

struct RuntimeSettings {
  std::optional<std::string> ort_dylib;
  std::optional<std::string> log_severity;
  std::string engine = "ort";
  std::vector<int> cpus;  // the worker is confined to these; empty for no limit
  std::optional<std::string> tract_dylib;
  std::optional<std::string> python;
};

struct Schedule {
  std::int64_t warmup = 3;
  std::optional<std::int64_t> iterations = 100;  // empty when only a duration ends the run
  std::optional<double> duration_s;
  double iteration_timeout_s = 60;  // 0 turns a timeout off
  double load_timeout_s = 600;
  std::int64_t processes = 1;       // how many fresh processes each follow this schedule
  double search_budget_s = 30;      // for finding inputs that run; 0 for no search
  std::optional<double> rate_hz;    // of all callers together; empty for back to back
  std::int64_t callers = 1;         // threads that call the one session
  std::optional<double> precision;  // ends the run when p50's interval is within this share of it
  bool length_is_given = false;     // if not, a comparison chooses it
  double cooldown_s = 0;            // before each process but the first

  // Of one process, without the warm-up.
  std::int64_t most_calls() const {
    const std::int64_t given = iterations.value_or(kMaxIterations);
    if (!rate_hz || !duration_s) return given;
    const double due_in_time = (*rate_hz * *duration_s) + 1e-9;
    return static_cast<std::int64_t>(std::clamp(due_in_time, 1.0, static_cast<double>(given)));
  }
};

// Gates on one run.
struct Limits {
  std::optional<double> p50_ms;
  std::optional<double> p99_ms;
  std::optional<std::uint64_t> memory_bytes;
};

// One thing to measure.
struct Case {
  std::string model;
  InputSettings inputs;
  bool fix_dims = false;
  RuntimeSettings runtime;
  SessionSettings session;
  Schedule schedule;
  bool allow_emulation = false;
  bool profile = false;
  std::optional<std::string> optimized_model_path;
  std::optional<std::string> compiled_model_path;
  std::optional<std::string> save_inputs;
  std::optional<std::string> save_outputs;
  bool io_binding = false;
  Limits limits;
};

}  // namespace ort_runner
