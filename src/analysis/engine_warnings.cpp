#include "analysis/engine_warnings.hpp"

#include <fmt/ranges.h>

namespace ort_runner {
namespace {

// Empty if none was given.
std::string given(std::initializer_list<std::pair<std::string_view, bool>> flags) {
  std::vector<std::string_view> names;
  for (const auto& [name, is_given] : flags) {
    if (is_given) names.push_back(name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::vector<Warning> check_tract(const Case& measured, const ModelInfo& model) {
  const SessionSettings& session = measured.session;
  const std::string refused =
      given({{"a --provider other than cpu", session.provider != "cpu"},
             {"--custom-ops", !session.custom_ops.empty()},
             {"--profile", measured.profile},
             {"--io-binding", measured.io_binding},
             {"--concurrency", measured.schedule.callers > 1},
             {"--optimized-model-path", measured.optimized_model_path.has_value()},
             {"--compiled-model-path", measured.compiled_model_path.has_value()},
             {"a model in the .ort format", model.format == ModelFormat::kOrt}});
  if (!refused.empty()) {
    throw bad_input("--engine tract does not work with {}. Use --engine ort for that.", refused);
  }
  std::vector<Warning> warnings;
  if (session.threads.value_or(0) > 1) {
    warnings.push_back(
        {"tract_threads",
         fmt::format("tract runs on one thread, not the {} of --threads.", *session.threads)});
  }
  const std::string ignored =
      given({{"--inter-op-threads", session.inter_op_threads.value_or(0) > 1},
             {"--execution-mode", session.execution_mode == "parallel"},
             {"--intra-op-spinning", session.intra_op_spinning.has_value()},
             {"--inter-op-spinning", session.inter_op_spinning.has_value()},
             {"--graph-optimization-level", session.graph_optimization_level.has_value()},
             {"--disable-cpu-arena", session.disable_cpu_arena},
             {"--disable-mem-pattern", session.disable_mem_pattern},
             {"--session-config", !session.session_config.empty()},
             {"--log-severity", measured.runtime.log_severity.has_value()}});
  if (!ignored.empty()) {
    warnings.push_back({"tract_settings",
                        fmt::format("tract has no such setting, and runs without: {}.", ignored)});
  }
  return warnings;
}

void check_bindable(const ModelInfo& model) {
  for (const auto* side : {&model.inputs, &model.outputs}) {
    for (const auto& [name, type] : *side) {
      const bool is_text = type.element == ElementType::kString;
      if (type.kind == ValueKind::kUnknown || (type.kind == ValueKind::kTensor && !is_text))
        continue;
      throw bad_input("--io-binding takes only tensors of numbers, and '{}' is {}. Leave it out.",
                      name, type_name(type));
    }
  }
}

}  // namespace

std::vector<Warning> check_engine(const Case& measured, const ModelInfo& model) {
  if (measured.io_binding) check_bindable(model);
  const RuntimeSettings& runtime = measured.runtime;
  auto warnings = runtime.engine == "tract" ? check_tract(measured, model) : std::vector<Warning>();
  const std::string unused =
      given({{"--ort-dylib", runtime.ort_dylib && runtime.engine != "ort"},
             {"--tract-dylib", runtime.tract_dylib && runtime.engine != "tract"},
             {"--python", runtime.python && runtime.engine != "python"}});
  if (!unused.empty()) {
    warnings.push_back({"other_engine", fmt::format("The engine is {}, which does not use {}. "
                                                    "Choose another with --engine.",
                                                    runtime.engine, unused)});
  }
  return warnings;
}

}  // namespace ort_runner
