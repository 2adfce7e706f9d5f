#include "report/run_report.hpp"

#include "analysis/limits.hpp"
#include "analysis/memory.hpp"
#include "analysis/warnings/input_warnings.hpp"
#include "analysis/warnings/trust_warnings.hpp"
#include "analysis/warnings/warnings.hpp"
#include "report/config_json.hpp"
#include "report/explanation_json.hpp"
#include "report/field_guide.hpp"
#include "report/inputs_report.hpp"
#include "report/model_json.hpp"
#include "report/system_json.hpp"
#include "report/timing_json.hpp"
#include "report/unavailable.hpp"
#include "result/output_folder.hpp"
#include "result/saved_report.hpp"

namespace ort_runner {
namespace {

std::string status_of(const std::optional<Failure>& failure) {
  if (!failure) return "ok";
  return failure->signal != 0 ? "interrupted" : "failed";
}

Json warnings_json(const Record& record) {
  Json list = Json::array();
  for (const auto& warnings : {record.warnings, warnings_about(record),
                               warnings_about_inputs(record), warnings_about_trust(record)}) {
    for (const auto& [code, message] : warnings) {
      list.push_back({{"code", code.name()}, {"message", message}});
    }
  }
  return list;
}

Json outputs_json(const Record& record) {
  Json list = Json::array();
  for (const ValueInfo& output : record.model.outputs) {
    const std::size_t index = list.size();
    const bool has_run = index < record.output_shapes.size();
    list.push_back({{"name", output.name},
                    {"dtype", type_name(output.type)},
                    {"shape", has_run ? record.output_shapes[index] : std::nullopt}});
  }
  return list;
}

Json placement_json(const std::optional<LoadResult>& load) {
  Json list = Json::array();
  for (const Placement& part : load ? load->placement : std::vector<Placement>()) {
    list.push_back({{"provider", part.provider},
                    {"nodes", part.nodes},
                    {"operators", part.operators.empty() ? Json() : Json(part.operators)}});
  }
  return list;
}

Json memory_json(const Record& record) {
  const MemoryFigures memory = attribute_memory(record.memory);
  return {{"weights",
           {{"pss_bytes", memory.weights_pss},
            {"private_dirty_bytes", memory.weights_private_dirty},
            {"mapped_bytes", memory.weights_mapped},
            {"mapped_resident_bytes", memory.weights_mapped_resident}}},
          {"working_set",
           {{"pss_bytes", memory.working_set_pss},
            {"private_dirty_bytes", memory.working_set_private_dirty},
            {"peak_bytes", memory.working_set_peak}}},
          {"arena_peak_bytes", arena_tensor_peak(record)},
          {"inputs_bytes", memory.inputs},
          {"runtime_bytes", memory.runtime},
          {"allocator_slack_bytes", memory.allocator_slack},
          {"load_peak_bytes", memory.load_peak},
          {"peak_rss_bytes", memory.peak_rss}};
}

}  // namespace

Json run_report(const Record& record, const std::vector<std::string>& command_line) {
  const auto& failure = record.failure;
  Json report{
      {"schema_version", kSchemaVersion},
      {"kind", "run"},
      {"created_at", utc_text(record.started, "%Y-%m-%dT%H:%M:%SZ")},
      {"command_line", command_line},
      {"status", status_of(failure)},
      {"error", failure ? Json{{"phase", failure->phase}, {"message", failure->message}} : Json()},
      {"warnings", warnings_json(record)},
      {"gate_failures", nullptr},
      {"advice", advice_json(record)},
      {"unavailable", nullptr},
      {"system", system_json(record.device, record.runtime)},
      {"conditions", conditions_json(record)},
      {"model", model_json(record.model)},
      {"compute", compute_json(record)},
      {"config", config_json(record)},
      {"inputs", inputs_json(record.plan)},
      {"input_plan", input_plan_json(record)},
      {"outputs", outputs_json(record)},
      {"runtime_load_ms", record.runtime ? Json(record.runtime->load_ms) : Json()},
      {"runtime_setup_ms", record.runtime_setup_ms},
      {"load_ms", record.load ? Json(record.load->load_ms) : Json()},
      {"cold_start", cold_start_json(record)},
      {"placement", placement_json(record.load)},
      {"profile_path", record.profile_path},
      {"profile", profile_json(record)},
      {"runtime_log", record.runtime_log},
      {"memory", memory_json(record)},
      {"processes", processes_json(record)},
      {"throughput", throughput_json(record)},
      {"pacing", pacing_json(record)},
      {"endurance", endurance_json(record)},
      {"shapes", shapes_json(record)},
      {"documentation", documentation_json()},
      {"latency", latency_json(record)},
  };
  report["model"]["weights"] = weights_json(record);
  report["unavailable"] = unavailable_json(report, record);
  report["gate_failures"] =
      failure ? Json::array() : limit_failures(report, record.measured.limits);
  report["latency"]["samples_ms"] = record.samples_ms;
  return report;
}

}  // namespace ort_runner
