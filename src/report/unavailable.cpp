#include "report/unavailable.hpp"

#include <array>

#include "core/text.hpp"

namespace ort_runner {
namespace {

// By a part of the field's path. These hold wherever a run got to.
constexpr auto kStandingReasons = std::to_array<std::pair<const char*, const char*>>({
    {".content_hash", "the run was interrupted, or the file is gone"},
    {"model.weights.", "a compiled model keeps its weights in its provider's own format"},
    {".cpu_quota", "no control group sets one"},
    {".governor", "the system shows no frequency scaling (cpufreq)"},
    {".top_frequency", "the system shows no frequency scaling (cpufreq)"},
});

// These hold once a process has finished its schedule.
constexpr auto kReasonsAfterTiming = std::to_array<std::pair<const char*, const char*>>({
    {"latency.stddev", "it needs two samples"},
    {"_low_ms", "an interval needs 10 samples"},
    {"_high_ms", "an interval needs 10 samples"},
    {".throttled", "no control group sets a quota and counts its throttling"},
    {".frequency", "the system does not show it, or the run did not use this cluster"},
    {".temperature", "there is no sensor that this user may read"},
    {".battery", "there is no battery that this user may read"},
});

std::optional<std::string> reason_in(std::span<const std::pair<const char*, const char*>> reasons,
                                     std::string_view field) {
  for (const auto& [part, reason] : reasons) {
    if (contains(field, part)) return reason;
  }
  return std::nullopt;
}

std::string why_no_memory(std::string_view field, const Record& record) {
  if (field == "memory.arena_peak_bytes") {
    return "there is no arena, loading took more of it, or the runtime does not tell (the C "
           "library of ONNX Runtime does from 1.23 on)";
  }
  if (!record.memory.ran) return "/proc/self/smaps cannot be read";
  if (field == "memory.allocator_slack_bytes") return "free heap cannot be returned on this system";
  return "the peak cannot be reset: /proc/self/clear_refs is not writable";
}

std::string why_unavailable(std::string_view field, const Record& record) {
  if (field.starts_with("system.") && field != "system.runtime") return "the system does not say";
  if (auto reason = reason_in(kStandingReasons, field)) return *reason;
  if (field.starts_with("latency.warmup") && record.measured.schedule.warmup == 0) {
    return "there was no warm-up";
  }
  if (auto reason = reason_in(kReasonsAfterTiming, field); reason && !record.processes.empty()) {
    return *reason;
  }
  if (field.starts_with("compute.") && record.work && !record.work->uncounted.empty()) {
    return fmt::format("the work of {} cannot be told from the graph, starting with {}",
                       count_text(record.work->uncounted.size(), "node"),
                       record.work->uncounted.front());
  }
  const bool is_memory = field.starts_with("memory.");
  if (record.failure && !(is_memory && record.memory.ran)) {
    return fmt::format("the run ended in the phase '{}'", record.failure->phase);
  }
  if (is_memory) return why_no_memory(field, record);
  if (field == "conditions.other_load_cpus") return "/proc/stat cannot be read, or does not count";
  return "there were too few samples";
}

void list_nulls(const Json& value, const std::string& path, const Record& record, Json& reasons) {
  if (value.is_null() && path != "system.bundle_source") {
    reasons[path] = why_unavailable(path, record);
  }
  if (!value.is_structured()) return;
  for (const auto& item : value.items()) {
    if (item.value().is_number()) continue;
    list_nulls(item.value(), value.is_array() ? path + "[]" : path + "." + item.key(), record,
               reasons);
  }
}

}  // namespace

Json unavailable_json(const Json& report, const Record& record) {
  Json reasons = Json::object();
  for (const char* readings :
       {"system", "model", "compute", "runtime_load_ms", "runtime_setup_ms", "load_ms",
        "cold_start", "conditions", "memory", "throughput", "shapes", "latency"}) {
    list_nulls(report.at(readings), readings, record, reasons);
  }
  return reasons;
}

}  // namespace ort_runner
