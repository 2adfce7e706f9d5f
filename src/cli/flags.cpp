#include "cli/flags.hpp"

#include <fmt/ranges.h>

#include <limits>

#include "cli/values.hpp"
#include "core/error.hpp"
#include "core/providers.hpp"

namespace ort_runner {
namespace {

using Choices = std::vector<std::string_view>;

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kMostThreads = 1024;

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

void set_dim(Options& options, Text text) {
  const auto [name, list] = parse_named(text);
  const std::vector<std::int64_t> sizes = parse_sizes(list);
  InputSettings& inputs = options.measured.inputs;
  inputs.dims[name] = sizes.front();
  inputs.dim_cycles.erase(name);
  if (sizes.size() > 1) inputs.dim_cycles[name] = sizes;
}

Flag format_flag() {
  return choice("--output-format", {kFormatNames.begin(), kFormatNames.end()},
                "What goes to stdout (human)",
                [](Options& o, std::size_t i, Text) { o.format = static_cast<Format>(i); });
}

Flag help_flag() {
  return {"-h,--help", "", "Show this help, and stop",
          [](Options& o, Text) { o.action = Action::kHelp; }};
}

FlagGroup show_flags() {
  return {"Showing",
          {{"--report", "PATH", "The saved report; the flag itself may be left out", set_model},
           format_flag(),
           help_flag()}};
}

FlagGroup model_flags() {
  return {
      "Model",
      {{"--model", "PATH", "The .onnx or .ort file; the flag itself may be left out", set_model},
       {"--list-io", "", "List the model's inputs and outputs, and stop",
        [](Options& o, Text) { o.action = Action::kListIo; }}},
      "model.onnx --list-io"};
}

FlagGroup input_flags() {
  return {
      "Inputs",
      {{"--dim", "NAME=N[,N...]",
        "Size of a named axis (repeatable); several sizes take turns from call to call", set_dim},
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
        [](Options& o, Text path) { o.measured.inputs.archives.push_back(parse_path(path)); }}},
      "model.onnx --dim batch=1 --dim sequence=16,64,256"};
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
        [](Options& o, Text) { o.action = Action::kInfo; }}},
      "model.onnx --provider xnnpack --ort-dylib ./libonnxruntime.so"};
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
        [](Options& o, Text path) { o.measured.runtime.python = parse_path(path); }}},
      "model.onnx --engine python --python .venv/bin/python"};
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
        [](Options& o, Text text) { set_entry(o.measured.session.session_config, text); }}},
      "model.onnx --threads 2 --intra-op-spinning off"};
}

FlagGroup diagnosis_flags() {
  return {"Where the time goes",
          {{"--profile", "",
            "Show the costliest operators and nodes, and save the runtime's Chrome trace, from a "
            "separate pass",
            [](Options& o, Text) { o.measured.profile = true; }},
           {"--optimized-model-path", "PATH", "Also save the optimised model, from a separate pass",
            [](Options& o, Text path) { o.measured.optimized_model_path = parse_path(path); }},
           {"--compiled-model-path", "FILE",
            "Also save the model as the provider compiled it, from a separate pass",
            [](Options& o, Text path) { o.measured.compiled_model_path = parse_path(path); }},
           choice("--log-severity", {kLogSeverities.begin(), kLogSeverities.end()},
                  "Least severe runtime message to show (warning)",
                  [](Options& o, std::size_t, Text level) {
                    o.measured.runtime.log_severity = level;
                  })},
          "model.onnx --profile"};
}

FlagGroup output_flags() {
  return {
      "Output",
      {format_flag(),
       {"--output-dir", "DIR", "Where reports/ and ort_profiler/ are made (the working directory)",
        [](Options& o, Text path) { o.output_dir = parse_path(path); }},
       choice("--progress", {"auto", "bar", "lines", "off"},
              "Progress on stderr (a bar on a terminal, else lines)",
              [](Options& o, std::size_t i, Text) { o.progress = static_cast<ProgressMode>(i); }),
       {"-V,--version", "", "Show the versions, and stop",
        [](Options& o, Text) { o.action = Action::kVersion; }},
       help_flag()},
      "model.onnx --output-format html > report.html"};
}

}  // namespace

std::vector<FlagGroup> flag_groups(Command command) {
  if (command == Command::kShow) return {show_flags(), gate_flags()};
  std::vector<FlagGroup> groups{model_flags(),     input_flags(), timing_flags(),  calling_flags(),
                                diagnosis_flags(), gate_flags(),  session_flags(), provider_flags(),
                                engine_flags(),    output_flags()};
  if (command != Command::kRun) groups.insert(groups.begin(), comparison_flags(command));
  return groups;
}

}  // namespace ort_runner
