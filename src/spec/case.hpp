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
  SETTING(AxisSizes, dims, {}, kInputs, "NAME=N[,N...]", "Size of a named axis (repeatable); several sizes take turns from call to call",
          "From --dim: the size of each axis.", .flag = "--dim", .takes_several = true);
  SETTING(AxisCycles, dim_cycles, {}, kInputs, "", "",
          "The axes that --dim gave several sizes. config.dims has the first of each.", .flag = "-");
  SETTING(Sizes, sizes, Sizes::kSmallest, kInputs, choices_of(kSizesNames), "Open axes that neither a flag nor the model sizes: the least that runs, or what is typical of their role (smallest)",
          "How open axes without a given or stated size were sized: smallest or typical.");
  SETTING(std::int64_t, default_dim, 1, kInputs, "N", "Size of every other open axis (1)",
          "The size of open axes that nothing else set.", .least = 1);
  SETTING(Shapes, shapes, {}, kInputs, "INPUT=1x3x224x224", "Whole shape of one input, for unnamed axes or an unknown rank (repeatable)",
          "From --shape: the shape of each input.", .flag = "--shape", .takes_several = true);
  SETTING(std::optional<Fill>, fill, {}, kInputs, choices_of(kFillNames), "Fill generated inputs this way, whatever the graph asks for",
          "How generated inputs are filled: random, ones or zeros.", .unset = R"("random")");
  SETTING(std::uint64_t, seed, 42, kInputs, "N", "Seed of the random values (42)", "The seed of random inputs.");
  SETTING(std::optional<std::int64_t>, int_fill_max, {}, kInputs, "N", "Fill integer inputs from 0..N, whatever the graph asks for",
          "The largest random integer.", .unset = "15");
  // Values and ranges stay text until the input's type is known.
  SETTING(KeyValues, values, {}, kInputs, "INPUT=V", "Fill one input with a value, or a list such as 0.6,1,0.8 (repeatable)",
          "From --value: the value for each input, as typed.", .flag = "--value");
  SETTING(KeyValues, ranges, {}, kInputs, "INPUT=LO..HI", "Fill one input with random values in a range (repeatable)",
          "From --range: the range for each input, as typed.", .flag = "--range", .splits_at_last_sign = true, .takes_several = true);
  SETTING(KeyValues, files, {}, kInputs, "INPUT=FILE", "Read one input from a .npy, .pb or raw .bin file (repeatable)",
          "From --input: the file for each input.", .flag = "--input", .key = "input_files", .file = FileRole::kNamedRead);
  SETTING(Words, archives, {}, kInputs, "FILE.npz|FOLDER", "Read every input from numpy archives, a folder of them or ONNX test data (repeatable: the sets take turns)",
          "Every file or folder given to --inputs.", .flag = "--inputs", .key = "all_inputs", .file = FileRole::kRead);

  bool operator==(const InputSettings&) const = default;
};

// For a model that is called in a loop, and for one that takes or makes audio or video.
struct LoopSettings {
  SETTING(bool, generate, false, kLoop, "", "Time whole generations: a prompt, then greedy steps",
          "Whether each sample is a whole generation.", .commands = kScheduled);
  SETTING(Lengths, prompt_tokens, {}, kLoop, "N[,N...]", "Length of the prompt; a list gives a row each (128, or what fits)",
          "The lengths of the prompt that were asked for; null for the default.", .unset = "null", .commands = kScheduled);
  SETTING(std::optional<std::int64_t>, new_tokens, {}, kLoop, "N", "Tokens to generate (64, or what fits)",
          "The tokens to generate; null for the default.", .least = 1, .most = kMostNewTokens, .commands = kScheduled);
  SETTING(std::optional<std::string>, cache, {}, kLoop, "shared|growing", "One buffer for the whole cache, or a new one in each step (shared, where the graph allows)",
          "The kind of cache that was asked for; null for the model's own.", .commands = kScheduled);
  SETTING(bool, stream, false, kLoop, "", "Give each call the state that the last one left",
          "Whether each call got the last call's state.", .commands = kScheduled);
  SETTING(KeyValues, states, {}, kLoop, "OUTPUT=INPUT", "Feed this output back to that input; OUTPUT=none if it is no state (repeatable)",
          "From --state: the input for each output.", .flag = "--state", .takes_several = true, .commands = kScheduled);
  SETTING(std::optional<double>, chunk_ms, {}, kLoop, "TIME", "How much audio or video one call covers, for the real-time factor",
          "From --chunk: the media that one call covers.", .flag = "--chunk", .is_above_zero = true, .effect = Effect::kPace, .commands = kScheduled);
  SETTING(std::optional<std::int64_t>, sample_rate, {}, kLoop, "N", "The output is audio of this many samples a second, for the real-time factor",
          "From --sample-rate: the rate of the audio that the model makes.", .least = 1, .effect = Effect::kNone, .commands = kScheduled);
  SETTING(bool, paced, false, kLoop, "", "Start a call for each --chunk, as live media would",
          "Whether the rate was to be that of the media.", .effect = Effect::kPace, .commands = kScheduled);
  SETTING(std::optional<std::string>, variant, {}, kModel, "NAME", "Which of a folder's files: q4, fp16..., or fp32 for those with no suffix",
          "The variant of a folder that was asked for.");
  SETTING(std::optional<std::string>, decoder, {}, kModel, "merged|split", "Which of a folder's decoders (merged)",
          "The form of a folder's decoder that was asked for.");

  bool is_loop() const { return generate || stream; }
  bool operator==(const LoopSettings&) const = default;
};

// Whatever is empty here stays at the runtime's own default. Choices keep their flag's spelling.
struct SessionSettings {
  SETTING(std::string, provider, "cpu", kProvider, choices_of(kProviders, &Provider::flag_name), "Where the model runs (cpu); never falls back to the CPU",
          "The execution provider that was asked for. See 'placement' for what it ran.", .elsewhere = Support::kRefused);
  SETTING(KeyValues, provider_options, {}, kProvider, "K=V", "Option for that provider (repeatable)",
          "From --provider-option: each option, by its key.", .flag = "--provider-option");
  SETTING(std::optional<std::string>, provider_library, {}, kProvider, "PATH", "Plugin that supplies that provider",
          "The plugin that was asked for.", .file = FileRole::kRead);
  SETTING(std::optional<std::int64_t>, threads, {}, kSession, "N", "Threads inside one operator, the calling one included",
          "Intra-op threads, the calling one included. The default (also 0) is one per physical core, each pinned.", .most = 1024,
          .code = {"options.SetIntraOpNumThreads({});", "options.intra_op_num_threads = {}", "options.setIntraOpNumThreads({});"});
  SETTING(std::optional<std::int64_t>, inter_op_threads, {}, kSession, "N", "Threads across operators, in parallel mode",
          "Threads that run nodes side by side, in parallel mode only.", .most = 1024, .elsewhere = Support::kIgnored, .harmless = "0|1",
          .code = {"options.SetInterOpNumThreads({});", "options.inter_op_num_threads = {}", "options.setInterOpNumThreads({});"});
  SETTING(std::optional<std::string>, execution_mode, {}, kSession, "sequential|parallel", "Whether operators may run side by side",
          "'sequential' (the default) or 'parallel'.", .elsewhere = Support::kIgnored, .harmless = "sequential",
          .code = {"options.SetExecutionMode(ORT_{1});", "options.execution_mode = ort.ExecutionMode.ORT_{1}", "options.setExecutionMode(OrtSession.SessionOptions.ExecutionMode.{1});"});
  SETTING(std::optional<bool>, intra_op_spinning, {}, kSession, "on|off", "Whether idle intra-op threads spin",
          "Whether idle intra-op threads spin; by default they do.", .elsewhere = Support::kIgnored, .config_entry = "session.intra_op.allow_spinning");
  SETTING(std::optional<bool>, inter_op_spinning, {}, kSession, "on|off", "Whether idle inter-op threads spin",
          "Whether idle inter-op threads spin; by default they do.", .elsewhere = Support::kIgnored, .config_entry = "session.inter_op.allow_spinning");
  SETTING(std::optional<std::string>, graph_optimization_level, {}, kSession, "disable|basic|extended|layout|all", "How far the graph is rewritten",
          "disable, basic, extended, layout or all (the default).", .elsewhere = Support::kIgnored);
  SETTING(bool, disable_cpu_arena, false, kSession, "", "Allocate each tensor from the heap",
          "True if the CPU memory arena was turned off.", .unset = "null", .elsewhere = Support::kIgnored,
          .code = {"options.DisableCpuMemArena();", "options.enable_cpu_mem_arena = False", "options.setCPUArenaAllocator(false);"});
  SETTING(bool, disable_mem_pattern, false, kSession, "", "Do not plan one block of memory for a whole inference",
          "True if planning one memory block for a whole run was turned off.", .unset = "null", .elsewhere = Support::kIgnored,
          .code = {"options.DisableMemPattern();", "options.enable_mem_pattern = False", "options.setMemoryPatternOptimization(false);"});
  SETTING(KeyValues, session_config, {}, kSession, "K=V", "Any other session setting (repeatable)",
          "From --session-config. The runtime ignores keys that it does not know.", .elsewhere = Support::kIgnored);
  SETTING(Words, custom_ops, {}, kProvider, "LIB", "Library of custom operators (repeatable)",
          "Libraries of custom operators.", .file = FileRole::kRead, .elsewhere = Support::kRefused,
          .code = {"options.RegisterCustomOpsLibrary({});", "options.register_custom_ops_library({})", "options.registerCustomOpLibrary({});"});
};

struct RuntimeSettings {
  SETTING(std::string, engine, "ort", kEngine, choices_of(kEngines, &EngineTraits::name), "What runs the model: ONNX Runtime, tract, or Python's onnxruntime package (ort)",
          "What ran the model: ort (ONNX Runtime), tract, or python (the onnxruntime package).");
  SETTING(std::optional<std::string>, ort_dylib, {}, kProvider, "PATH", "ONNX Runtime library, 1.15 or later (the one beside the program)",
          "The library that was asked for; null for the one beside the program.", .file = FileRole::kRead);
  SETTING(std::optional<std::string>, tract_dylib, {}, kEngine, "PATH", "tract's C library, 0.21 or later (the one beside the program)",
          "The tract library that was asked for; null for the one beside the program.", .file = FileRole::kRead);
  // A program on the device, so no file that travels there.
  SETTING(std::optional<std::string>, python, {}, kEngine, "PATH", "Interpreter that has the onnxruntime package (python3)",
          "The interpreter that was asked for; null for python3 on PATH.");
  SETTING(std::optional<std::string>, log_severity, {}, kDiagnosis, choices_of(kLogSeverities), "Least severe runtime message to show (warning)",
          "The least severe runtime message shown; the default is 'warning'.", .effect = Effect::kPace, .elsewhere = Support::kIgnored);
  SETTING(CpuSet, cpus, {}, kCalling, "4-7|big|little", "Run on these CPUs only; --threads defaults to their number",
          "The CPUs that the run was confined to; null for no limit.", .unset = "null",
          .code = {"// First confine this thread to the CPUs {} with sched_setaffinity.", "os.sched_setaffinity(0, [{}])", "// First confine this thread to the CPUs {}, which takes native code."});
};

struct Schedule {
  SETTING(std::int64_t, warmup, 3, kLength, "N", "Inferences that are timed but not counted (3; 1 generation)",
          "Inferences asked for before the measured ones, for each caller and each shape of a cycle.", .most = kMaxIterations, .effect = Effect::kPace);
  SETTING(std::optional<std::int64_t>, iterations, 100, kLength, "N", "Inferences to measure (100; 6 generations for each prompt)",
          "Measured inferences, or generations for each prompt, asked for; null if only a duration ended the run.", .least = 1, .most = kMaxIterations, .effect = Effect::kNone, .commands = kScheduled);
  SETTING(std::optional<double>, duration_s, {}, kLength, "SECONDS", "Measure for this long, with burst and sustained figures; with --iterations, until either is reached",
          "How long to measure; null if only the count ended the run.", .is_above_zero = true, .effect = Effect::kNone, .commands = kScheduled);
  SETTING(std::optional<double>, precision, {}, kLength, "PERCENT", "Measure until p50's interval is this tight, or for --duration (30) at most",
          "The share of p50 within which its interval was to end each process's run; null for none.", .is_above_zero = true, .effect = Effect::kNone, .commands = kScheduled);
  SETTING(std::int64_t, processes, 1, kLength, "N", "Measure in this many fresh processes (1; in compare, until it is clear)",
          "How many fresh processes were asked for, each with the whole warm-up and count.", .flag = "--repeat", .key = "repeat", .least = 1, .most = 1000, .effect = Effect::kNone, .commands = kScheduled, .is_for_all_cases = true, .is_refused_by_tune = true);
  SETTING(double, cooldown_s, 0, kLength, "SECONDS", "Wait between cases, and between the processes of --repeat",
          "The pause between two processes.", .effect = Effect::kPace);
  SETTING(double, iteration_timeout_s, 60, kLength, "SECONDS", "Limit for one inference; 0 for none (60)",
          "The limit for one inference; 0 for none.", .effect = Effect::kNone);
  SETTING(double, load_timeout_s, 600, kLength, "SECONDS", "Limit for loading; 0 for none (600)",
          "The limit for loading, and for each other step; 0 for none.", .effect = Effect::kNone);
  SETTING(double, search_budget_s, 30, kInputs, "SECONDS", "Limit for finding inputs that run, if the planned ones fail; 0 for no search (30)",
          "The limit for a search for inputs that run; 0 for no search.", .effect = Effect::kPace);
  SETTING(std::optional<double>, rate_hz, {}, kCalling, "HZ", "Start inferences at this pace, and count the deadlines that are missed",
          "The pace of all callers together; null for back to back.", .flag = "--rate", .effect = Effect::kPace, .commands = kScheduled);
  SETTING(std::int64_t, callers, 1, kCalling, "N", "Call the one session from this many threads, and give throughput (1)",
          "The threads that called the one session.", .flag = "--concurrency", .key = "concurrency", .least = 1, .most = 256, .elsewhere = Support::kRefused, .commands = kScheduled);
  bool length_is_given = false;  // if not, a comparison chooses it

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
  SETTING(std::optional<double>, p50_ms, {}, kGates, "TIME", "The most that p50 may be, with its unit",
          "The gate on p50; null for none.", .flag = "--max-p50", .key = "max_p50_ms", .effect = Effect::kNone, .commands = kEveryCommand);
  SETTING(std::optional<double>, p99_ms, {}, kGates, "TIME", "The most that p99 may be",
          "The gate on p99; null for none.", .flag = "--max-p99", .key = "max_p99_ms", .effect = Effect::kNone, .commands = kEveryCommand);
  SETTING(std::optional<std::uint64_t>, memory_bytes, {}, kGates, "SIZE", "The most that weights and the working set's peak may be together",
          "The gate on weights plus the working set's peak; null for none.", .flag = "--max-memory", .key = "max_memory_bytes", .effect = Effect::kNone, .commands = kEveryCommand);
  SETTING(std::optional<std::uint64_t>, peak_memory_bytes, {}, kGates, "SIZE", "The most that the model may need at any time: while loading, or running with its inputs",
          "The gate on the larger of the peak while loading, and inputs, weights and the working set's peak; null for none.", .flag = "--max-peak-memory", .key = "max_peak_memory_bytes", .effect = Effect::kNone, .commands = kEveryCommand);
  SETTING(std::optional<double>, missed, {}, kGates, "PERCENT", "The most of --rate's deadlines that may be missed",
          "The gate on missed deadlines, as a share of the calls that were due; null for none.", .flag = "--max-missed", .key = "max_missed", .effect = Effect::kNone, .commands = kScheduled | kShow);
  SETTING(std::optional<double>, first_token_ms, {}, kGates, "TIME", "The most that the time to the first token may be",
          "The gate on the time to the first token; null for none.", .flag = "--max-first-token", .key = "max_first_token_ms", .effect = Effect::kNone, .commands = kScheduled | kShow);
  SETTING(std::optional<double>, tokens_per_s, {}, kGates, "N", "The fewest tokens a second that decoding may give",
          "The gate on decoded tokens a second; null for none.", .flag = "--min-tokens-per-s", .key = "min_tokens_per_s", .effect = Effect::kNone, .commands = kScheduled | kShow);
  SETTING(std::optional<double>, real_time_factor, {}, kGates, "X", "The most that the time taken over the time of the media may be",
          "The gate on the real-time factor; null for none.", .flag = "--max-real-time-factor", .key = "max_real_time_factor", .effect = Effect::kNone, .commands = kScheduled | kShow);
  SETTING(bool, strict, false, kGates, "", "Exit 3 also for a gate that is not settled, as on a guessed or toy size",
          "Whether a gate that is not settled was to count as not met.", .effect = Effect::kNone, .commands = kEveryCommand, .is_for_all_cases = true);

  bool has_gates() const { return *this != Limits{.strict = strict}; }
  bool operator==(const Limits&) const = default;
};

// One thing to measure.
struct Case {
  std::string model;
  SETTINGS(InputSettings, inputs);
  SETTINGS(LoopSettings, loop);
  SETTING(bool, fix_dims, false, kInputs, "", "Optimise the session for these sizes, as static shapes",
          "Whether the session was to be optimised for the resolved sizes; always for nnapi, qnn and tract.");
  SETTINGS(RuntimeSettings, runtime);
  SETTINGS(SessionSettings, session);
  SETTINGS(Schedule, schedule);
  SETTING(bool, allow_emulation, false, kLength, "", "Run on an emulator, for a functional test; marks the result",
          "Whether the run was allowed on an emulated CPU or accelerator.");
  SETTING(bool, io_binding, false, kCalling, "", "Bind inputs and outputs beforehand, outside the timer",
          "Whether inputs and outputs were bound beforehand.", .elsewhere = Support::kRefused, .commands = kScheduled);
  SETTING(bool, profile, false, kDiagnosis, "", "Show the costliest operators and nodes, and save the runtime's Chrome trace, from a separate pass",
          "Whether a profile was asked for.", .effect = Effect::kNone, .elsewhere = Support::kRefused, .commands = kScheduled, .is_refused_by_tune = true);
  SETTING(std::optional<std::string>, optimized_model_path, {}, kDiagnosis, "PATH", "Also save the optimised model, from a separate pass",
          "Where the optimised model was to be saved.", .effect = Effect::kNone, .file = FileRole::kWritten, .elsewhere = Support::kRefused, .is_refused_by_tune = true);
  SETTING(std::optional<std::string>, compiled_model_path, {}, kDiagnosis, "FILE", "Also save the model as the provider compiled it, from a separate pass",
          "Where the compiled model was to be saved.", .effect = Effect::kNone, .file = FileRole::kWritten, .elsewhere = Support::kRefused, .is_refused_by_tune = true);
  SETTING(std::optional<std::string>, save_inputs, {}, kInputs, "FILE.npz", "Also save the inputs",
          "Where the inputs were to be saved.", .effect = Effect::kNone, .file = FileRole::kWritten, .commands = kScheduled, .is_refused_by_tune = true);
  SETTING(std::optional<std::string>, save_outputs, {}, kInputs, "FILE.npz", "Also save the outputs",
          "Where the outputs were to be saved.", .effect = Effect::kNone, .file = FileRole::kWritten, .commands = kScheduled, .is_refused_by_tune = true);
  SETTINGS(Limits, limits);
};
// clang-format on

}  // namespace ort_runner
