#include "cli/flags.hpp"

#include <fmt/ranges.h>

#include <limits>

#include "cli/values.hpp"
#include "core/error.hpp"
#include "core/providers.hpp"

namespace ort_runner {
namespace {

using Text = std::string_view;
using Choices = std::vector<std::string_view>;

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kMostThreads = 1024;
constexpr std::int64_t kMostProcesses = 1000;

// `apply` gets the choice's position and its proper spelling.
Flag choice(std::string name, const Choices& choices, std::string help,
            void (*apply)(Options&, std::size_t, Text)) {
  return {std::move(name), fmt::format("{}", fmt::join(choices, "|")), std::move(help),
          [choices, apply](Options& options, Text value) {
            const std::size_t position = parse_choice(value, choices);
            apply(options, position, choices[position]);
          }};
}

void set_model(Options& options, Text value) {
  if (options.command == Command::kRun && !options.measured.model.empty()) {
    throw bad_input(
        "the model is already '{}'; quote a path with spaces, or use `ort_runner compare` for "
        "several",
        options.measured.model);
  }
  options.measured.model = parse_path(value);
  options.models.push_back(options.measured.model);
}

void set_entry(KeyValues& entries, Text text) {
  const auto [key, value] = parse_key_value(text);
  entries[key] = value;
}

FlagGroup model_flags() {
  return {
      "Model",
      {{"--model", "PATH", "The .onnx or .ort file; the flag itself may be left out", set_model},
       {"--list-io", "", "List the model's inputs and outputs, and stop",
        [](Options& o, Text) { o.action = Action::kListIo; }}}};
}

FlagGroup input_flags() {
  return {
      "Inputs",
      {{"--dim", "NAME=N", "Size of a named axis (repeatable)",
        [](Options& o, Text text) {
          const auto [name, size] = parse_named(text);
          o.measured.inputs.dims[name] = parse_integer(size, 0, kLargest);
        }},
       {"--default-dim", "N", "Size of every other open axis (1)",
        [](Options& o, Text n) { o.measured.inputs.default_dim = parse_integer(n, 1, kLargest); }},
       {"--shape", "INPUT=1x3x224x224",
        "Whole shape of one input, for unnamed axes or an unknown rank (repeatable)",
        [](Options& o, Text text) {
          const auto [name, shape] = parse_named(text);
          o.measured.inputs.shapes[name] = parse_shape(shape);
        }},
       {"--fix-dims", "", "Optimise the session for these sizes, as static shapes",
        [](Options& o, Text) { o.measured.fix_dims = true; }},
       choice(
           "--fill", {kFillNames.begin(), kFillNames.end()},
           "Fill generated inputs this way, whatever the graph asks for",
           [](Options& o, std::size_t i, Text) { o.measured.inputs.fill = static_cast<Fill>(i); }),
       {"--seed", "N", "Seed of the random values (42)",
        [](Options& o, Text n) { o.measured.inputs.seed = parse_seed(n); }},
       {"--int-fill-max", "N", "Fill integer inputs from 0..N, whatever the graph asks for",
        [](Options& o, Text n) { o.measured.inputs.int_fill_max = parse_integer(n, 0, kLargest); }},
       {"--value", "INPUT=V",
        "Fill one input with a value, or a list such as 0.6,1,0.8 (repeatable)",
        [](Options& o, Text text) { set_entry(o.measured.inputs.values, text); }},
       {"--range", "INPUT=LO..HI", "Fill one input with random values in a range (repeatable)",
        [](Options& o, Text text) {
          const auto [name, range] = parse_named(text);
          o.measured.inputs.ranges[name] = range;
        }},
       {"--input", "INPUT=FILE.npy", "Read one input from a .npy or .pb file (repeatable)",
        [](Options& o, Text text) {
          const auto [name, path] = parse_key_value(text);
          o.measured.inputs.files[name] = parse_path(path);
        }},
       {"--search-budget", "SECONDS",
        "Limit for finding inputs that run, if the planned ones fail; 0 for no search (30)",
        [](Options& o, Text s) { o.measured.schedule.search_budget_s = parse_seconds(s); }},
       {"--save-inputs", "FILE.npz", "Also save the inputs",
        [](Options& o, Text path) { o.measured.save_inputs = parse_path(path); }},
       {"--save-outputs", "FILE.npz", "Also save the outputs",
        [](Options& o, Text path) { o.measured.save_outputs = parse_path(path); }},
       {"--inputs", "FILE.npz|FOLDER",
        "Read every input from a numpy archive or ONNX test data (repeatable: the sets take turns)",
        [](Options& o, Text path) { o.measured.inputs.archives.push_back(parse_path(path)); }}}};
}

FlagGroup timing_flags() {
  return {
      "Timing",
      {{"--warmup", "N", "Inferences that are timed but not counted (3)",
        [](Options& o, Text n) {
          o.measured.schedule.warmup = parse_integer(n, 0, kMaxIterations);
        }},
       {"--iterations", "N", "Inferences to measure (100)",
        [](Options& o, Text n) {
          o.measured.schedule.iterations = parse_integer(n, 1, kMaxIterations);
        }},
       {"--duration", "SECONDS",
        "Measure for this long; with --iterations, until either is reached",
        [](Options& o, Text text) {
          o.measured.schedule.duration_s = parse_seconds(text);
          if (o.measured.schedule.duration_s == 0.0) {
            throw bad_input("expected more than 0 seconds");
          }
        }},
       {"--repeat", "N", "Measure in this many fresh processes (1; in compare, until it is clear)",
        [](Options& o, Text n) {
          o.measured.schedule.processes = parse_integer(n, 1, kMostProcesses);
        }},
       {"--cpus", "4-7|big|little", "Run on these CPUs only; --threads defaults to their number",
        [](Options& o, Text text) {
          o.measured.runtime.cpus = parse_cpus(text, cpu_clusters("/", allowed_cpus()));
        }},
       {"--iteration-timeout", "SECONDS", "Limit for one inference; 0 for none (60)",
        [](Options& o, Text s) { o.measured.schedule.iteration_timeout_s = parse_seconds(s); }},
       {"--load-timeout", "SECONDS", "Limit for loading; 0 for none (600)",
        [](Options& o, Text s) { o.measured.schedule.load_timeout_s = parse_seconds(s); }},
       {"--allow-emulation", "", "Run on an emulator, for a functional test; marks the result",
        [](Options& o, Text) { o.measured.allow_emulation = true; }}}};
}

FlagGroup provider_flags() {
  Choices providers;
  for (const Provider& provider : kProviders) providers.push_back(provider.flag_name);
  return {
      "Runtime and provider",
      {choice("--provider", providers, "Where the model runs (cpu); never falls back to the CPU",
              [](Options& o, std::size_t, Text name) { o.measured.session.provider = name; }),
       {"--provider-option", "K=V", "Option for that provider (repeatable)",
        [](Options& o, Text text) { set_entry(o.measured.session.provider_options, text); }},
       {"--provider-library", "PATH", "Plugin that supplies that provider",
        [](Options& o, Text path) { o.measured.session.provider_library = parse_path(path); }},
       {"--ort-dylib", "PATH", "ONNX Runtime library, 1.15 or later (the one beside the program)",
        [](Options& o, Text path) { o.measured.runtime.ort_dylib = parse_path(path); }},
       {"--custom-ops", "LIB", "Library of custom operators (repeatable)",
        [](Options& o, Text path) { o.measured.session.custom_ops.push_back(parse_path(path)); }},
       {"--info", "", "Show the device, the runtime and which providers work, and stop",
        [](Options& o, Text) { o.action = Action::kInfo; }}}};
}

FlagGroup engine_flags() {
  return {
      "Engine",
      {choice("--engine", {"ort", "tract", "python"},
              "What runs the model: ONNX Runtime, tract, or Python's onnxruntime package (ort)",
              [](Options& o, std::size_t, Text name) { o.measured.runtime.engine = name; }),
       {"--tract-dylib", "PATH", "tract's C library, 0.21 or later (the one beside the program)",
        [](Options& o, Text path) { o.measured.runtime.tract_dylib = parse_path(path); }},
       {"--python", "PATH", "Interpreter that has the onnxruntime package (python3)",
        [](Options& o, Text path) { o.measured.runtime.python = parse_path(path); }}}};
}

FlagGroup session_flags() {
  return {
      "Session (each stays at the runtime's own default unless given)",
      {{"--threads", "N", "Threads inside one operator, the calling one included",
        [](Options& o, Text n) { o.measured.session.threads = parse_integer(n, 0, kMostThreads); }},
       {"--inter-op-threads", "N", "Threads across operators, in parallel mode",
        [](Options& o, Text n) {
          o.measured.session.inter_op_threads = parse_integer(n, 0, kMostThreads);
        }},
       choice("--execution-mode", {"sequential", "parallel"},
              "Whether operators may run side by side",
              [](Options& o, std::size_t, Text mode) { o.measured.session.execution_mode = mode; }),
       choice(
           "--intra-op-spinning", {"on", "off"}, "Whether idle intra-op threads spin",
           [](Options& o, std::size_t i, Text) { o.measured.session.intra_op_spinning = i == 0; }),
       choice(
           "--inter-op-spinning", {"on", "off"}, "Whether idle inter-op threads spin",
           [](Options& o, std::size_t i, Text) { o.measured.session.inter_op_spinning = i == 0; }),
       choice("--graph-optimization-level", {"disable", "basic", "extended", "layout", "all"},
              "How far the graph is rewritten",
              [](Options& o, std::size_t, Text level) {
                o.measured.session.graph_optimization_level = level;
              }),
       {"--disable-cpu-arena", "", "Allocate each tensor from the heap",
        [](Options& o, Text) { o.measured.session.disable_cpu_arena = true; }},
       {"--disable-mem-pattern", "", "Do not plan one block of memory for a whole inference",
        [](Options& o, Text) { o.measured.session.disable_mem_pattern = true; }},
       {"--session-config", "K=V", "Any other session setting (repeatable)",
        [](Options& o, Text text) { set_entry(o.measured.session.session_config, text); }}}};
}

FlagGroup output_flags() {
  return {
      "Output",
      {choice("--output-format", {"human", "json"}, "What goes to stdout (human)",
              [](Options& o, std::size_t, Text format) { o.json_output = format == "json"; }),
       {"--output-dir", "DIR", "Where reports/ and ort_profiler/ are made (the working directory)",
        [](Options& o, Text path) { o.output_dir = parse_path(path); }},
       {"--profile", "", "Also save the runtime's Chrome trace, from a separate pass",
        [](Options& o, Text) { o.measured.profile = true; }},
       {"--optimized-model-path", "PATH", "Also save the optimised model, from a separate pass",
        [](Options& o, Text path) { o.measured.optimized_model_path = parse_path(path); }},
       choice("--progress", {"auto", "bar", "lines", "off"},
              "Progress on stderr (a bar on a terminal, else lines)",
              [](Options& o, std::size_t i, Text) { o.progress = static_cast<ProgressMode>(i); }),
       choice("--log-severity", {kLogSeverities.begin(), kLogSeverities.end()},
              "Least severe runtime message to show (warning)",
              [](Options& o, std::size_t, Text level) { o.measured.runtime.log_severity = level; }),
       {"-V,--version", "", "Show the versions, and stop",
        [](Options& o, Text) { o.action = Action::kVersion; }},
       {"-h,--help", "", "Show this help, and stop",
        [](Options& o, Text) { o.action = Action::kHelp; }}}};
}

}  // namespace

std::vector<FlagGroup> flag_groups(Command command) {
  std::vector<FlagGroup> groups{model_flags(),    input_flags(),   timing_flags(), engine_flags(),
                                provider_flags(), session_flags(), output_flags()};
  if (command != Command::kRun) groups.insert(groups.begin(), comparison_flags(command));
  return groups;
}

}  // namespace ort_runner
