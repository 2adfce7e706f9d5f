#include "render/sections/run_sections.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <map>

#include "analysis/limits.hpp"
#include "core/tensor.hpp"
#include "core/warning.hpp"
#include "render/charts.hpp"
#include "render/sections/explanation_sections.hpp"
#include "render/sections/sample_views.hpp"
#include "render/sections/timing_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostInputRows = 200;

void add_notes(const Json& report, Medium medium, Beside place, Section& section) {
  if (medium != Medium::kTerminal) return;
  for (const Json& warning : report.at("warnings")) {
    if (WarningCode::saved(string_at(warning, "code")).place() == place) {
      section.alert("note", warning.at("message"));
    }
  }
}

std::string provider_text(const Json& report) {
  std::string provider = report.at("config").at("provider");
  if (provider == "cpu") return provider;
  std::vector<std::string> parts;
  for (const Json& part : report.at("placement")) {
    parts.push_back(fmt::format("{} on {}", count_text(part.at("nodes"), "node"),
                                part.at("provider").get<std::string>()));
  }
  return fmt::format("{} ({})", provider, fmt::join(parts, ", "));
}

std::string threads_text(const Json& config) {
  if (config.at("engine") == "tract") return "1 (tract has no more)";
  const Json& counted = config.at("effective").at("session_threads");
  const bool is_parallel = config.at("execution_mode") == "parallel";
  const auto setting = [&](const char* name) {
    const Json& value = config.at(name);
    return value.is_null() || value == 0 ? "runtime default" : value.dump();
  };
  if (is_parallel) {
    return fmt::format("intra-op: {}, inter-op: {}", setting("threads"),
                       setting("inter_op_threads"));
  }
  const bool is_default = config.at("threads").is_null() || config.at("threads") == 0;
  if (!is_default || counted.is_null() || config.at("provider") != "cpu") return setting("threads");
  return counted.dump() + " (runtime default)";
}

void add_inputs(const Json& report, Section& section) {
  const Json& config = report.at("config");
  const Json& inputs = report.at("inputs");
  if (inputs.empty()) return section.field("inputs", "none");
  const auto read = static_cast<std::size_t>(std::ranges::count_if(
      inputs, [](const Json& input) { return input.at("source") == "file"; }));
  const std::string seed =
      config.at("fill") == "random" ? fmt::format(" (seed {})", config.at("seed").dump()) : "";
  // Older reports have one data set and no field that says so.
  const std::size_t sets =
      report.value(Json::json_pointer("/input_plan/data_sets"), std::size_t{1});
  if (!list_at(report, "shapes").empty()) {
    section.field("inputs", fmt::format("{} shapes in turn{}; the first is shown", sets, seed));
  } else if (sets > 1) {
    section.field("inputs",
                  fmt::format("{} data sets read from files, in turn; the first is shown", sets));
  } else if (config.at("inputs").is_string()) {
    section.field("inputs", "read from file " + string_at(config, "inputs"),
                  Field::Style::kVerbatim);
  } else if (read == inputs.size()) {
    section.field("inputs", "read from files");
  } else if (read > 0) {
    section.field("inputs", fmt::format("{} read from file, the other {} generated{}", read,
                                        inputs.size() - read, seed));
  } else {
    section.field("inputs", "generated" + seed);
  }
  section.add(inputs_table(inputs));
}

Section setup_section(const Json& report, Medium medium) {
  const Json& runtime = report.at("system").at("runtime");
  const Json& config = report.at("config");
  Section section{"run"};
  section.field("model", std::filesystem::path(string_at(report.at("model"), "path")).filename());
  section.field("runtime", string_at(runtime, "name") + " " + string_at(runtime, "version"));
  section.field("provider", provider_text(report));
  section.field("threads", threads_text(config));
  if (config.value("io_binding", false)) section.field("binding", "inputs and outputs, beforehand");
  section.field("load time", duration_text(report.at("load_ms")));
  add_inputs(report, section);
  add_notes(report, medium, Beside::kRun, section);
  return section;
}

Figure memory_figure(const Json& memory) {
  std::vector<Bar> bars;
  for (const auto& [label, place] : {std::pair("weights", "/weights/pss_bytes"),
                                     {"working set, peak", "/working_set/peak_bytes"},
                                     {"working set, retained", "/working_set/pss_bytes"},
                                     {"inputs", "/inputs_bytes"},
                                     {"runtime", "/runtime_bytes"},
                                     {"whole process, peak", "/peak_rss_bytes"}}) {
    const Json& bytes = memory.at(Json::json_pointer(place));
    const bool is_models = std::string_view(place).starts_with("/w");
    if (bytes.is_null()) continue;
    bars.push_back({.label = label,
                    .text = bytes_text(bytes),
                    .to = bytes,
                    .tone = is_models ? Bar::Tone::kPlain : Bar::Tone::kUnsure});
  }
  return bar_figure("The model's own share is its weights plus the working set's peak.", bars);
}

Section memory_section(const Json& report, Medium medium) {
  const Json& memory = report.at("memory");
  const Json& weights = memory.at("weights");
  const Json& working_set = memory.at("working_set");
  Section section{medium == Medium::kPage ? "memory" : "memory (MiB)"};
  if (memory.at("peak_rss_bytes").is_null()) {
    section.field("not measured:", report.at("unavailable").at("memory.peak_rss_bytes"));
    return section;
  }
  add_notes(report, medium, Beside::kMemory, section);
  if (medium == Medium::kPage) return {section.title, {memory_figure(memory)}};
  section.add(Table{{{"           ", "PSS", "private dirty", "peak"},
                     {"weights", mebibytes(weights.at("pss_bytes")),
                      mebibytes(weights.at("private_dirty_bytes"))},
                     {"working set", mebibytes(working_set.at("pss_bytes")),
                      mebibytes(working_set.at("private_dirty_bytes")),
                      mebibytes(working_set.at("peak_bytes"))}}});
  if (weights.at("mapped_bytes") > 0) {
    section.field("mapped", fmt::format("{} of weights stay in their file; {} were touched",
                                        mebibytes(weights.at("mapped_bytes")),
                                        mebibytes(weights.at("mapped_resident_bytes"))));
  }
  section.field("peak RSS", fmt::format("{} (the whole process, runtime and inputs included)",
                                        mebibytes(memory.at("peak_rss_bytes"))));
  return section;
}

}  // namespace

Document run_document(const Json& report, Medium medium) {
  if (report.at("load_ms").is_null()) return {};
  if (report.at("latency").at("sample_count") == 0) return {setup_section(report, medium)};
  Section latency{latency_title(report)};
  add_notes(report, medium, Beside::kLatency, latency);
  add_latency(report, medium, latency);
  Section advice{"advice"};
  add_advice(report, "", advice);
  if (medium == Medium::kPage) {
    Section distribution{"distribution"};
    add_distribution(report, distribution);
    return {latency,
            distribution,
            shapes_section(report),
            memory_section(report, medium),
            operators_section(report, medium),
            nodes_section(report, medium),
            advice,
            cold_start_section(report),
            setup_section(report, medium),
            model_section(report, medium),
            conditions_section(report)};
  }
  return {setup_section(report, medium),  latency,
          shapes_section(report),         cold_start_section(report),
          memory_section(report, medium), model_section(report, medium),
          conditions_section(report),     operators_section(report, medium),
          nodes_section(report, medium),  advice};
}

bool is_shown_beside_figures(std::string_view warning_code) {
  return WarningCode::saved(std::string(warning_code)).place() != Beside::kNothing;
}

std::string run_verdict(const Json& report) {
  const Json& latency = report.at("latency");
  if (latency.at("sample_count") == 0) return "The run ended before anything was measured.";
  const Json bytes = model_bytes(report);
  std::string times = fmt::format("{} and p99 {}", duration_text(latency.at("p50_ms")),
                                  duration_text(latency.at("p99_ms")));
  if (const auto& shapes = list_at(report, "shapes"); !shapes.empty()) {
    const auto [fastest, slowest] = std::ranges::minmax_element(
        shapes, {}, [](const Json& shape) { return shape.at("p50_ms"); });
    times = fmt::format("{} at {} and {} at {},", duration_text(fastest->at("p50_ms")),
                        sizes_text(fastest->at("dims")), duration_text(slowest->at("p50_ms")),
                        sizes_text(slowest->at("dims")));
  }
  return fmt::format("{}p50 is {} over {} on {}{}.",
                     report.at("status") == "ok" ? "" : "The run did not finish. Until then, ",
                     times, count_text(latency.at("sample_count"), "inference"),
                     provider_text(report),
                     bytes.is_null() ? "" : ", and the model needs " + bytes_text(bytes));
}

Table inputs_table(const Json& inputs) {
  Table table{.text_columns = 3, .heading_rows = 0};
  for (const Json& input : inputs) {
    if (table.rows.size() == kMostInputRows) {
      table.rows.push_back({fmt::format("  and {} more", inputs.size() - kMostInputRows)});
      table.remarks.emplace_back();
      break;
    }
    table.rows.push_back(
        {"  " + string_at(input, "name"), input.at("dtype"), shape_text(input.at("shape"))});
    table.remarks.push_back(input.at("reason"));
  }
  return table;
}

Section origin_section(const Json& report) {
  const Json& system = report.at("system");
  Row device;
  for (const char* key : {"device", "cpu", "architecture", "os"}) {
    if (system.at(key).is_string()) device.push_back(system.at(key));
  }
  Section section{"measured"};
  section.field("on", list_text(device));
  section.field("at", report.at("created_at"));
  section.field("with", "ort_runner " + string_at(system, "ort_runner_version"));
  section.add(ShellCommand{report.at("command_line")});
  return section;
}

}  // namespace ort_runner
