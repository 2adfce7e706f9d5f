#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "core/conditions.hpp"
#include "core/tensor.hpp"
#include "core/text.hpp"
#include "spec/engines.hpp"
#include "spec/providers.hpp"
#include "spec/setting.hpp"

// The table of a case's settings. setting.hpp explains a row.
namespace ort_runner {

using AxisCycles = std::map<std::string, std::vector<std::int64_t>>;
using Lengths = std::vector<std::int64_t>;
using Shapes = std::map<std::string, Shape>;

inline constexpr std::int64_t kMaxIterations = 10'000'000;
inline constexpr std::int64_t kDefaultIntFillMax = 15;
inline constexpr std::int64_t kMostNewTokens = 32'768;
inline constexpr std::size_t kMostCycledShapes = 64;

enum class Fill : std::uint8_t { kRandom, kOnes, kZeros };
inline constexpr std::array<std::string_view, 3> kFillNames{"random", "ones", "zeros"};
constexpr const auto& names_of(Fill) { return kFillNames; }

enum class Sizes : std::uint8_t { kSmallest, kTypical };
inline constexpr std::array<std::string_view, 2> kSizesNames{"smallest", "typical"};
constexpr const auto& names_of(Sizes) { return kSizesNames; }

// In the order of the runtime's own levels.
inline constexpr std::array<std::string_view, 5> kLogSeverities{"verbose", "info", "warning",
                                                                "error", "fatal"};

// clang-format off
struct InputSettings {
  SETTING(AxisSizes, dims, {}, kInputs, "NAME=N[,N...]", .flag = "--dim", .takes_several = true);
  SETTING(AxisCycles, dim_cycles, {}, kInputs, "", .flag = "-");
  SETTING(Sizes, sizes, Sizes::kTypical, kInputs, choices_of(kSizesNames), .commands = kScheduled | kAccuracy | kShow);
  SETTING(bool, sizes_are_asked, false, kInputs, "", .flag = "-", .effect = Effect::kNone);
  SETTING(std::int64_t, default_dim, 1, kInputs, "N", .least = 1);
  SETTING(Shapes, shapes, {}, kInputs, "INPUT=1x3x224x224", .flag = "--shape", .takes_several = true);
  SETTING(std::optional<Fill>, fill, {}, kInputs, choices_of(kFillNames), .unset = R"("random")");
  SETTING(std::uint64_t, seed, 42, kInputs, "N");
  SETTING(std::optional<std::int64_t>, int_fill_max, {}, kInputs, "N", .unset = "15");
  // Values and ranges stay text until the input's type is known.
  SETTING(KeyValues, values, {}, kInputs, "INPUT=V", .flag = "--value");
  SETTING(KeyValues, ranges, {}, kInputs, "INPUT=LO..HI", .flag = "--range", .splits_at_last_sign = true, .takes_several = true);
  SETTING(KeyValues, files, {}, kInputs, "INPUT=FILE", .flag = "--input", .key = "input_files", .file = FileRole::kNamedRead);
  SETTING(Words, archives, {}, kInputs, "FILE.npz|FOLDER", .flag = "--inputs", .key = "all_inputs", .file = FileRole::kRead);
  // Before a case is planned, `archives` gets the tensors that these hold or were prepared into.
  SETTING(Words, data, {}, kData, "FOLDER|FILE", .file = FileRole::kForHelper, .is_for_all_cases = true);
  std::optional<std::size_t> most_samples;  // of `data`, in a timed run

  bool operator==(const InputSettings&) const = default;
};

// How pictures, sound and text become tensors, where the model does not say.
struct Preparing {
  SETTING(std::optional<std::string>, processor, {}, kData, "FOLDER", .file = FileRole::kForHelper);
  SETTING(std::optional<std::string>, preprocess, {}, kData, "FILE.py[:FUNCTION]", .file = FileRole::kForHelper);
  SETTING(std::optional<std::string>, mean, {}, kData, "X[,X,X]");
  SETTING(std::optional<std::string>, deviation, {}, kData, "X[,X,X]", .flag = "--std", .key = "std");
  SETTING(std::optional<std::string>, pixel_range, {}, kData, "0..1|0..255");
  SETTING(std::optional<std::string>, resize, {}, kData, "stretch|crop|letterbox");
  SETTING(std::optional<std::string>, channels, {}, kData, "rgb|bgr");
  SETTING(std::optional<std::string>, text_column, {}, kData, "NAME[,NAME]");

  bool operator==(const Preparing&) const = default;
};

// For a model that is called in a loop, and for one that takes or makes audio or video.
struct LoopSettings {
  SETTING(bool, generate, false, kLoop, "", .commands = kScheduled);
  SETTING(bool, single_call, false, kLoop, "");
  SETTING(Lengths, prompt_tokens, {}, kLoop, "N[,N...]", .unset = "null", .commands = kScheduled);
  SETTING(std::optional<std::int64_t>, new_tokens, {}, kLoop, "N", .least = 1, .most = kMostNewTokens);
  SETTING(std::optional<std::string>, cache, {}, kLoop, "shared|growing", .commands = kScheduled);
  SETTING(bool, stream, false, kLoop, "");
  SETTING(KeyValues, states, {}, kLoop, "OUTPUT=INPUT", .flag = "--state", .takes_several = true);
  SETTING(std::optional<double>, chunk_ms, {}, kLoop, "TIME", .flag = "--chunk", .is_above_zero = true, .effect = Effect::kPace);
  SETTING(std::optional<std::int64_t>, sample_rate, {}, kLoop, "N", .least = 1, .effect = Effect::kNone);
  SETTING(bool, paced, false, kLoop, "", .effect = Effect::kPace, .commands = kScheduled);
  SETTING(std::optional<std::string>, variant, {}, kModel, "NAME");
  SETTING(std::optional<std::string>, decoder, {}, kModel, "merged|split");

  bool is_loop() const { return generate || stream; }
  bool operator==(const LoopSettings&) const = default;
};

// Whatever is empty here stays at the runtime's own default. Choices keep their flag's spelling.
struct SessionSettings {
  SETTING(std::string, provider, "cpu", kProvider, choices_of(kProviders, &Provider::flag_name), .elsewhere = Support::kRefused);
  SETTING(KeyValues, provider_options, {}, kProvider, "K=V", .flag = "--provider-option");
  SETTING(std::optional<std::string>, provider_library, {}, kProvider, "PATH", .file = FileRole::kRead);
  SETTING(std::optional<std::int64_t>, threads, {}, kSession, "N", .most = 1024,
          .code = {"options.SetIntraOpNumThreads({});", "options.intra_op_num_threads = {}", "options.setIntraOpNumThreads({});"});
  SETTING(std::optional<std::int64_t>, inter_op_threads, {}, kSession, "N", .most = 1024, .elsewhere = Support::kIgnored, .harmless = "0|1",
          .code = {"options.SetInterOpNumThreads({});", "options.inter_op_num_threads = {}", "options.setInterOpNumThreads({});"});
  SETTING(std::optional<std::string>, execution_mode, {}, kSession, "sequential|parallel", .elsewhere = Support::kIgnored, .harmless = "sequential",
          .code = {"options.SetExecutionMode(ORT_{1});", "options.execution_mode = ort.ExecutionMode.ORT_{1}", "options.setExecutionMode(OrtSession.SessionOptions.ExecutionMode.{1});"});
  SETTING(std::optional<bool>, intra_op_spinning, {}, kSession, "on|off", .elsewhere = Support::kIgnored, .config_entry = "session.intra_op.allow_spinning");
  SETTING(std::optional<bool>, inter_op_spinning, {}, kSession, "on|off", .elsewhere = Support::kIgnored, .config_entry = "session.inter_op.allow_spinning");
  SETTING(std::optional<std::string>, graph_optimization_level, {}, kSession, "disable|basic|extended|layout|all", .elsewhere = Support::kIgnored);
  SETTING(bool, disable_cpu_arena, false, kSession, "", .unset = "null", .elsewhere = Support::kIgnored,
          .code = {"options.DisableCpuMemArena();", "options.enable_cpu_mem_arena = False", "options.setCPUArenaAllocator(false);"});
  SETTING(bool, disable_mem_pattern, false, kSession, "", .unset = "null", .elsewhere = Support::kIgnored,
          .code = {"options.DisableMemPattern();", "options.enable_mem_pattern = False", "options.setMemoryPatternOptimization(false);"});
  SETTING(KeyValues, session_config, {}, kSession, "K=V", .elsewhere = Support::kIgnored);
  SETTING(Words, custom_ops, {}, kProvider, "LIB", .file = FileRole::kRead, .elsewhere = Support::kRefused,
          .code = {"options.RegisterCustomOpsLibrary({});", "options.register_custom_ops_library({})", "options.registerCustomOpLibrary({});"});
};

struct RuntimeSettings {
  SETTING(std::string, engine, "ort", kEngine, choices_of(kEngines, &EngineTraits::name));
  SETTING(std::optional<std::string>, ort_dylib, {}, kProvider, "PATH", .file = FileRole::kRead);
  SETTING(std::optional<std::string>, tract_dylib, {}, kEngine, "PATH", .file = FileRole::kRead);
  // A program on the device, so no file that travels there.
  SETTING(std::optional<std::string>, python, {}, kEngine, "PATH");
  SETTING(std::optional<std::string>, log_severity, {}, kDiagnosis, choices_of(kLogSeverities), .effect = Effect::kPace, .elsewhere = Support::kIgnored);
  SETTING(CpuSet, cpus, {}, kCalling, "4-7|big|little", .unset = "null",
          .code = {"// First confine this thread to the CPUs {} with sched_setaffinity.", "os.sched_setaffinity(0, [{}])", "// First confine this thread to the CPUs {}, which takes native code."});
};

struct Schedule {
  SETTING(std::int64_t, warmup, 3, kLength, "N", .most = kMaxIterations, .effect = Effect::kPace);
  SETTING(std::optional<std::int64_t>, iterations, 100, kLength, "N", .least = 1, .most = kMaxIterations, .effect = Effect::kNone, .commands = kScheduled);
  SETTING(std::optional<double>, duration_s, {}, kLength, "SECONDS", .is_above_zero = true, .effect = Effect::kNone, .commands = kScheduled);
  SETTING(std::optional<double>, precision, {}, kLength, "PERCENT", .is_above_zero = true, .effect = Effect::kNone, .commands = kScheduled);
  SETTING(std::int64_t, processes, 1, kLength, "N", .flag = "--repeat", .key = "repeat", .least = 1, .most = 1000, .effect = Effect::kNone, .commands = kScheduled, .is_for_all_cases = true, .is_refused_by_tune = true);
  SETTING(double, cooldown_s, 0, kLength, "SECONDS", .effect = Effect::kPace);
  SETTING(double, iteration_timeout_s, 60, kLength, "SECONDS", .effect = Effect::kNone);
  SETTING(double, load_timeout_s, 600, kLength, "SECONDS", .effect = Effect::kNone);
  SETTING(double, search_budget_s, 30, kInputs, "SECONDS", .effect = Effect::kPace);
  SETTING(std::optional<double>, rate_hz, {}, kCalling, "HZ", .flag = "--rate", .effect = Effect::kPace, .commands = kScheduled);
  SETTING(std::int64_t, callers, 1, kCalling, "N", .flag = "--concurrency", .key = "concurrency", .least = 1, .most = 256, .elsewhere = Support::kRefused, .commands = kScheduled);
  bool length_is_given = false;  // if not, a comparison chooses it
  bool warmup_is_given = false;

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
  SETTING(std::optional<double>, p50_ms, {}, kGates, "TIME", .flag = "--max-p50", .key = "max_p50_ms", .effect = Effect::kNone, .commands = kGated);
  SETTING(std::optional<double>, p99_ms, {}, kGates, "TIME", .flag = "--max-p99", .key = "max_p99_ms", .effect = Effect::kNone, .commands = kGated);
  SETTING(std::optional<std::uint64_t>, memory_bytes, {}, kGates, "SIZE", .flag = "--max-memory", .key = "max_memory_bytes", .effect = Effect::kNone, .commands = kGated);
  SETTING(std::optional<std::uint64_t>, peak_memory_bytes, {}, kGates, "SIZE", .flag = "--max-peak-memory", .key = "max_peak_memory_bytes", .effect = Effect::kNone, .commands = kGated);
  SETTING(std::optional<double>, missed, {}, kGates, "PERCENT", .flag = "--max-missed", .key = "max_missed", .effect = Effect::kNone, .commands = kScheduled | kShow);
  SETTING(std::optional<double>, first_token_ms, {}, kGates, "TIME", .flag = "--max-first-token", .key = "max_first_token_ms", .effect = Effect::kNone, .commands = kScheduled | kShow);
  SETTING(std::optional<double>, tokens_per_s, {}, kGates, "N", .flag = "--min-tokens-per-s", .key = "min_tokens_per_s", .effect = Effect::kNone, .commands = kScheduled | kShow);
  SETTING(std::optional<double>, real_time_factor, {}, kGates, "X", .flag = "--max-real-time-factor", .key = "max_real_time_factor", .effect = Effect::kNone, .commands = kScheduled | kShow);
  SETTING(bool, strict, true, kGates, "", .opposite = "--lenient", .effect = Effect::kNone, .commands = kGated, .is_for_all_cases = true);

  bool has_gates() const { return *this != Limits{.strict = strict}; }
  bool operator==(const Limits&) const = default;
};

// Where on the Hugging Face hub a model came from.
struct HubModel {
  FIELD(std::string, name, "As hf://OWNER/NAME[/PATH], without a revision.");
  FIELD(std::string, commit, "The commit that its files are from.");
};

// One thing to measure.
struct Case {
  std::string model;
  std::optional<HubModel> hub;  // once `model` is the fetched copy
  SETTINGS(InputSettings, inputs);
  SETTINGS(Preparing, preparing);
  SETTINGS(LoopSettings, loop);
  SETTING(bool, fix_dims, false, kInputs, "");
  SETTINGS(RuntimeSettings, runtime);
  SETTINGS(SessionSettings, session);
  SETTINGS(Schedule, schedule);
  SETTING(bool, allow_emulation, false, kLength, "");
  SETTING(bool, io_binding, false, kCalling, "", .elsewhere = Support::kRefused, .commands = kScheduled);
  SETTING(bool, profile, false, kDiagnosis, "", .effect = Effect::kNone, .elsewhere = Support::kRefused, .commands = kScheduled, .is_refused_by_tune = true);
  SETTING(std::optional<std::string>, optimized_model_path, {}, kDiagnosis, "PATH", .effect = Effect::kNone, .file = FileRole::kWritten, .elsewhere = Support::kRefused, .is_refused_by_tune = true);
  SETTING(std::optional<std::string>, compiled_model_path, {}, kDiagnosis, "FILE", .effect = Effect::kNone, .file = FileRole::kWritten, .elsewhere = Support::kRefused, .is_refused_by_tune = true);
  SETTING(std::optional<std::string>, save_inputs, {}, kInputs, "FILE.npz", .effect = Effect::kNone, .file = FileRole::kWritten, .commands = kScheduled, .is_refused_by_tune = true);
  SETTING(std::optional<std::string>, save_outputs, {}, kInputs, "FILE.npz", .effect = Effect::kNone, .file = FileRole::kWritten, .commands = kScheduled, .is_refused_by_tune = true);
  SETTING(std::optional<std::string>, save_stream_outputs, {}, kInputs, "FILE.npz", .effect = Effect::kNone, .file = FileRole::kWritten, .commands = kScheduled, .is_refused_by_tune = true);
  SETTINGS(Limits, limits);
};
// clang-format on

}  // namespace ort_runner
