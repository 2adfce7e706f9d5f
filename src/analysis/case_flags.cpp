#include "analysis/case_flags.hpp"

#include <fmt/ranges.h>

namespace ort_runner {
namespace {

struct FlagList {
  std::vector<std::string> words;

  template <class Value>
  void add(const char* flag, const Value& value) {
    words.insert(words.end(), {flag, fmt::format("{}", value)});
  }

  template <class Value>
  void add(const char* flag, const std::optional<Value>& value) {
    if (value) add(flag, *value);
  }

  void add(const char* flag, const std::optional<bool>& is_on) {
    if (is_on) add(flag, *is_on ? "on" : "off");
  }

  void add(const char* flag, const std::vector<std::string>& values) {
    for (const std::string& value : values) add(flag, value);
  }

  void add(const char* flag, const KeyValues& entries) {
    for (const auto& [key, value] : entries) add(flag, fmt::format("{}={}", key, value));
  }

  void add_switch(const char* flag, bool is_on) {
    if (is_on) words.emplace_back(flag);
  }
};

void add_input_flags(const InputSettings& inputs, FlagList& flags) {
  const InputSettings defaults;
  for (const auto& [axis, size] : inputs.dims) {
    const auto cycle = inputs.dim_cycles.find(axis);
    const Shape sizes = cycle != inputs.dim_cycles.end() ? cycle->second : Shape{size};
    flags.add("--dim", fmt::format("{}={}", axis, fmt::join(sizes, ",")));
  }
  for (const auto& [name, shape] : inputs.shapes) {
    flags.add("--shape",
              fmt::format("{}={}{}", name, fmt::join(shape, "x"), shape.empty() ? "scalar" : ""));
  }
  if (inputs.default_dim != defaults.default_dim) flags.add("--default-dim", inputs.default_dim);
  if (inputs.seed != defaults.seed) flags.add("--seed", inputs.seed);
  if (inputs.fill) flags.add("--fill", kFillNames.at(static_cast<std::size_t>(*inputs.fill)));
  flags.add("--int-fill-max", inputs.int_fill_max);
  flags.add("--inputs", inputs.archives);
  flags.add("--input", inputs.files);
  flags.add("--value", inputs.values);
  flags.add("--range", inputs.ranges);
}

void add_session_flags(const SessionSettings& session, FlagList& flags) {
  if (session.provider != "cpu") flags.add("--provider", session.provider);
  flags.add("--provider-option", session.provider_options);
  flags.add("--provider-library", session.provider_library);
  flags.add("--threads", session.threads);
  flags.add("--inter-op-threads", session.inter_op_threads);
  flags.add("--execution-mode", session.execution_mode);
  flags.add("--intra-op-spinning", session.intra_op_spinning);
  flags.add("--inter-op-spinning", session.inter_op_spinning);
  flags.add("--graph-optimization-level", session.graph_optimization_level);
  flags.add_switch("--disable-cpu-arena", session.disable_cpu_arena);
  flags.add_switch("--disable-mem-pattern", session.disable_mem_pattern);
  flags.add("--session-config", session.session_config);
  flags.add("--custom-ops", session.custom_ops);
}

}  // namespace

std::vector<std::string> flags_of(const Case& measured) {
  FlagList flags;
  add_input_flags(measured.inputs, flags);
  flags.add_switch("--fix-dims", measured.fix_dims);
  const RuntimeSettings& runtime = measured.runtime;
  if (runtime.engine != "ort") flags.add("--engine", runtime.engine);
  flags.add("--ort-dylib", runtime.ort_dylib);
  flags.add("--tract-dylib", runtime.tract_dylib);
  flags.add("--python", runtime.python);
  if (!runtime.cpus.empty()) flags.add("--cpus", fmt::format("{}", fmt::join(runtime.cpus, ",")));
  add_session_flags(measured.session, flags);
  flags.add_switch("--io-binding", measured.io_binding);
  if (measured.schedule.callers > 1) flags.add("--concurrency", measured.schedule.callers);
  flags.add_switch("--allow-emulation", measured.allow_emulation);
  return flags.words;
}

}  // namespace ort_runner
