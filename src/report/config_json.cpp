#include "report/config_json.hpp"

#include <cstdlib>

namespace ort_runner {
namespace {

// The variables that replace the runtime's default thread counts.
KeyValues runtime_environment() {
  KeyValues found;
  for (const char* name : {"ORT_INTRA_OP_NUM_THREADS", "ORT_INTER_OP_NUM_THREADS"}) {
    if (const char* value = std::getenv(name)) found[name] = value;
  }
  return found;
}

Json true_or_null(bool is_set) { return is_set ? Json(true) : Json(); }

}  // namespace

Json config_json(const Record& record) {
  const Case& measured = record.measured;
  const InputSettings& inputs = measured.inputs;
  const SessionSettings& session = measured.session;
  const Schedule& schedule = measured.schedule;
  const auto& load = record.load;
  return {
      {"engine", measured.runtime.engine},
      {"provider", session.provider},
      {"provider_options", session.provider_options},
      {"provider_library", session.provider_library},
      {"ort_dylib", measured.runtime.ort_dylib},
      {"tract_dylib", measured.runtime.tract_dylib},
      {"python", measured.runtime.python},
      {"threads", session.threads},
      {"cpus", measured.runtime.cpus.empty() ? Json() : Json(measured.runtime.cpus)},
      {"inter_op_threads", session.inter_op_threads},
      {"execution_mode", session.execution_mode},
      {"intra_op_spinning", session.intra_op_spinning},
      {"inter_op_spinning", session.inter_op_spinning},
      {"graph_optimization_level", session.graph_optimization_level},
      {"disable_cpu_arena", true_or_null(session.disable_cpu_arena)},
      {"disable_mem_pattern", true_or_null(session.disable_mem_pattern)},
      {"session_config", session.session_config},
      {"custom_ops", session.custom_ops},
      {"log_severity", measured.runtime.log_severity},
      {"optimized_model_path", measured.optimized_model_path},
      {"compiled_model_path", measured.compiled_model_path},
      {"profile", measured.profile},
      {"inputs", inputs.archives.empty() ? Json() : Json(inputs.archives.front())},
      {"all_inputs", inputs.archives},
      {"input_files", inputs.files},
      {"values", inputs.values},
      {"ranges", inputs.ranges},
      {"save_inputs", measured.save_inputs},
      {"save_outputs", measured.save_outputs},
      {"dims", inputs.dims},
      {"dim_cycles", inputs.dim_cycles},
      {"default_dim", inputs.default_dim},
      {"shapes", inputs.shapes},
      {"fix_dims", measured.fix_dims},
      {"fill", kFillNames.at(static_cast<std::size_t>(inputs.fill.value_or(Fill::kRandom)))},
      {"seed", inputs.seed},
      {"int_fill_max", inputs.int_fill_max.value_or(kDefaultIntFillMax)},
      {"warmup", schedule.warmup},
      {"iterations", schedule.iterations},
      {"duration_ms", schedule.duration_s ? Json(*schedule.duration_s * 1000) : Json()},
      {"repeat", schedule.processes},
      {"precision", schedule.precision},
      {"rate_hz", schedule.rate_hz},
      {"concurrency", schedule.callers},
      {"io_binding", measured.io_binding},
      {"cooldown_ms", schedule.cooldown_s * 1000},
      {"max_p50_ms", measured.limits.p50_ms},
      {"max_p99_ms", measured.limits.p99_ms},
      {"max_memory_bytes", measured.limits.memory_bytes},
      {"iteration_timeout_ms", schedule.iteration_timeout_s * 1000},
      {"load_timeout_ms", schedule.load_timeout_s * 1000},
      {"allow_emulation", measured.allow_emulation},
      {"search_budget_ms", schedule.search_budget_s * 1000},
      {"effective",
       {{"dims", record.plan.axis_sizes},
        {"fixed_dims", record.fixed_dims},
        {"provider_options", load ? Json(load->provider.options) : Json()},
        {"provider_library", load ? load->provider.plugin : std::nullopt},
        {"session_threads", load ? load->session_threads : std::nullopt},
        {"environment", runtime_environment()}}},
  };
}

}  // namespace ort_runner
