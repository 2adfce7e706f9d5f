#include "report/run_report.hpp"

#include "analysis/input_warnings.hpp"
#include "analysis/latency.hpp"
#include "analysis/memory.hpp"
#include "analysis/warnings.hpp"
#include "report/config_json.hpp"
#include "report/field_guide.hpp"
#include "report/inputs_report.hpp"
#include "report/model_json.hpp"
#include "report/output_folder.hpp"
#include "report/system_json.hpp"

namespace ort_runner {
namespace {

constexpr int kSchemaVersion = 1;

std::string status_of(const std::optional<Failure>& failure) {
  if (!failure) return "ok";
  return failure->signal != 0 ? "interrupted" : "failed";
}

Json warnings_json(const Record& record) {
  Json list = Json::array();
  for (const auto& warnings :
       {record.warnings, warnings_about(record), warnings_about_inputs(record)}) {
    for (const auto& [code, message] : warnings) {
      list.push_back({{"code", code}, {"message", message}});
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

// Without the samples, which are added last so that they are never copied.
Json latency_json(const Record& record) {
  const auto summary = summarize(record.samples_ms);
  const auto warmup = summarize(record.warmup_ms);
  Json json{{"sample_count", record.samples_ms.size()}};
  for (std::size_t i = 0; i < kPercentiles.size(); ++i) {
    json[fmt::format("p{}_ms", kPercentiles[i])] = summary ? Json(summary->percentiles[i]) : Json();
  }
  json.update({{"mean_ms", summary ? Json(summary->mean) : Json()},
               {"stddev_ms", summary ? summary->stddev : std::nullopt},
               {"min_ms", summary ? Json(summary->min) : Json()},
               {"max_ms", summary ? Json(summary->max) : Json()},
               {"warmup_first_ms", warmup ? Json(record.warmup_ms.front()) : Json()},
               {"warmup_mean_ms", warmup ? Json(warmup->mean) : Json()},
               {"warmup_ms", record.warmup_ms}});
  return json;
}

Json processes_json(const Record& record) {
  Json list = Json::array();
  std::span<const double> samples(record.samples_ms);
  for (const ProcessResult& process : record.processes) {
    const auto summary = summarize(samples.first(process.sample_count));
    samples = samples.subspan(process.sample_count);
    list.push_back({{"round", process.round.value_or(std::ssize(list))},
                    {"load_ms", process.load_ms},
                    {"warmup_count", process.warmup_count},
                    {"sample_count", process.sample_count},
                    {"p50_ms", summary->percentiles.front()},
                    {"cpu_ms", process.cpu_ms},
                    {"footprint_bytes", process.footprint_bytes}});
  }
  return list;
}

Json memory_json(const MemoryFigures& memory) {
  return {{"weights",
           {{"pss_bytes", memory.weights_pss},
            {"private_dirty_bytes", memory.weights_private_dirty},
            {"mapped_bytes", memory.weights_mapped},
            {"mapped_resident_bytes", memory.weights_mapped_resident}}},
          {"working_set",
           {{"pss_bytes", memory.working_set_pss},
            {"private_dirty_bytes", memory.working_set_private_dirty},
            {"peak_bytes", memory.working_set_peak}}},
          {"inputs_bytes", memory.inputs},
          {"runtime_bytes", memory.runtime},
          {"allocator_slack_bytes", memory.allocator_slack},
          {"load_peak_bytes", memory.load_peak},
          {"peak_rss_bytes", memory.peak_rss}};
}

std::string why_unavailable(std::string_view field, const Record& record) {
  const bool is_device = field.starts_with("system.") && field != "system.runtime";
  if (is_device) return "the system does not say";
  if (field == "model.content_hash") return "the run was interrupted, or the file is gone";
  if (field.starts_with("latency.warmup") && record.measured.schedule.warmup == 0) {
    return "there was no warm-up";
  }
  if (field == "latency.stddev_ms" && record.samples_ms.size() == 1) return "it needs two samples";
  if (record.failure && !record.memory.ran) {
    return fmt::format("the run ended in the phase '{}'", record.failure->phase);
  }
  if (!record.memory.ran) return "/proc/self/smaps cannot be read";
  if (field == "memory.allocator_slack_bytes") return "free heap cannot be returned on this system";
  return "the peak cannot be reset: /proc/self/clear_refs is not writable";
}

void list_nulls(const Json& value, const std::string& path, const Record& record, Json& reasons) {
  if (value.is_null() && path != "system.bundle_source") {
    reasons[path] = why_unavailable(path, record);
  }
  if (!value.is_object()) return;
  for (const auto& [key, inner] : value.items()) {
    list_nulls(inner, fmt::format("{}.{}", path, key), record, reasons);
  }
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
      {"unavailable", Json::object()},
      {"system", system_json(record.device, record.runtime)},
      {"model", model_json(record.model)},
      {"config", config_json(record)},
      {"inputs", inputs_json(record.plan)},
      {"input_plan", input_plan_json(record)},
      {"outputs", outputs_json(record)},
      {"runtime_load_ms", record.runtime ? Json(record.runtime->load_ms) : Json()},
      {"runtime_setup_ms", record.runtime_setup_ms},
      {"load_ms", record.load ? Json(record.load->load_ms) : Json()},
      {"placement", placement_json(record.load)},
      {"profile_path", record.profile_path},
      {"runtime_log", record.runtime_log},
      {"memory", memory_json(attribute_memory(record.memory))},
      {"processes", processes_json(record)},
      {"documentation", documentation_json()},
      {"latency", latency_json(record)},
  };
  for (const char* readings :
       {"system", "model", "runtime_load_ms", "runtime_setup_ms", "load_ms", "memory", "latency"}) {
    list_nulls(report[readings], readings, record, report["unavailable"]);
  }
  report["latency"]["samples_ms"] = record.samples_ms;
  return report;
}

}  // namespace ort_runner
