#include <fmt/ranges.h>

#include "render/document.hpp"
#include "render/render.hpp"
#include "render/sections/timing_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// Each column's heading, and its place in a run or a case. Later releases add only at the end.
constexpr auto kCsvColumns = std::to_array<std::pair<const char*, const char*>>({
    {"label", "/label"},
    {"status", "/status"},
    {"shape", ""},
    {"p50_ms", "/latency/p50_ms"},
    {"p50_low_ms", "/latency/p50_low_ms"},
    {"p50_high_ms", "/latency/p50_high_ms"},
    {"p90_ms", "/latency/p90_ms"},
    {"p95_ms", "/latency/p95_ms"},
    {"p99_ms", "/latency/p99_ms"},
    {"mean_ms", "/latency/mean_ms"},
    {"min_ms", "/latency/min_ms"},
    {"max_ms", "/latency/max_ms"},
    {"sample_count", "/latency/sample_count"},
    {"verdict", "/verdict"},
    {"ratio", "/ratio"},
    {"ratio_low", "/ratio_low"},
    {"ratio_high", "/ratio_high"},
    {"outputs_match", "/outputs_match"},
    {"inferences_per_second", "/throughput/inferences_per_second"},
    {"missed_deadlines", "/pacing/missed_deadlines"},
    {"cpu_ms", "/conditions/per_inference/cpu_ms"},
    {"load_ms", ""},
    {"first_result_ms", "/cold_start/first_result_ms"},
    {"weights_bytes", "/memory/weights/pss_bytes"},
    {"working_set_peak_bytes", "/memory/working_set/peak_bytes"},
    {"peak_rss_bytes", "/memory/peak_rss_bytes"},
    {"parameters", "/model/weights/parameters"},
    {"macs", "/compute/macs"},
    {"model", "/model/path"},
    {"graph_name", "/model/graph_name"},
    {"producer", "/model/producer_name"},
    {"engine", "/config/engine"},
    {"provider", "/config/provider"},
    {"threads", "/config/threads"},
    {"runtime_version", "/system/runtime/version"},
    {"device", "/system/device"},
    {"cpu", "/system/cpu"},
    {"created_at", ""},
    {"warnings", ""},
    {"error", "/error/message"},
    {"change_cost_ms", ""},
});

std::string csv_cell(const Json& value) {
  if (!value.is_string()) return value.is_primitive() && !value.is_null() ? value.dump() : "";
  const std::string text = printable(value.get<std::string>());
  std::string cell = "\"";
  // A spreadsheet takes text after these for a formula. One that splits at semicolons sees no
  // quotes.
  bool may_start_formula = true;
  for (const char c : text) {
    if (may_start_formula && contains("=+-@", {&c, 1})) cell += '\'';
    may_start_formula = c == ';' || (may_start_formula && (c == ' ' || c == '"'));
    cell.append(c == '"' ? 2 : 1, c);
  }
  return cell + '"';
}

// `own` has the values that are not at their column's place.
std::string csv_row(const Json& run, const Json& own, bool is_shape) {
  Row cells;
  for (const auto& [heading, place] : kCsvColumns) {
    const std::string_view name = heading;
    const bool is_pooled = name.ends_with("_ms") || name.ends_with("_bytes") ||
                           name.starts_with("ratio") || name == "verdict" || name == "macs" ||
                           name == "inferences_per_second" || name == "missed_deadlines";
    const Json::json_pointer pointer(place);
    const bool is_there = *place != '\0' && !(is_shape && is_pooled) && run.contains(pointer);
    cells.push_back(csv_cell(own.value(heading, is_there ? run.at(pointer) : Json())));
  }
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::string csv_rows(const Json& run, const Json& report) {
  Row codes;
  for (const Json& warning : list_at(run, "warnings")) codes.push_back(warning.at("code"));
  const Json own{{"created_at", report.at("created_at")},
                 {"warnings", fmt::format("{}", fmt::join(codes, " "))}};
  Json whole = own;
  whole["load_ms"] = median_load_ms(run);
  std::string rows = csv_row(run, whole, false);
  for (Json shape : list_at(run, "shapes")) {
    shape["shape"] = sizes_text(shape.at("dims"));
    shape.update(own);
    rows += csv_row(run, shape, true);
  }
  return rows;
}

}  // namespace

std::string csv_text(const Json& report) {
  std::string text;
  for (const auto& [heading, place] : kCsvColumns) text.append(text.empty() ? "" : ",") += heading;
  text += '\n';
  if (report.at("kind") == "run") return text + csv_rows(report, report);
  for (const Json& one_case : report.at("cases")) text += csv_rows(one_case, report);
  return text;
}

}  // namespace ort_runner
