#include "render/sections/timing_sections.hpp"

#include <algorithm>

#include "analysis/statistics/series.hpp"
#include "render/sections/sample_views.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

void add_interval(const Json& latency, const TimeScale& scale, Section& section) {
  if (optional_at(latency, "p50_low_ms").is_null()) return;
  section.field(
      "p50 interval",
      fmt::format("{} to {} (95%); {} can differ by more", scale.number(latency.at("p50_low_ms")),
                  scale.text(latency.at("p50_high_ms")),
                  latency.at("p50_interval_spans_processes") ? "a later run" : "another process"));
}

void add_calling_pattern(const Json& run, Medium medium, Section& section) {
  const Json& pacing = optional_at(run, "pacing");
  const Json& throughput = optional_at(run, "throughput");
  const std::int64_t callers = run.at("config").value("concurrency", std::int64_t{1});
  const bool is_wanted = callers > 1 || medium != Medium::kTerminal;
  if (is_wanted && optional_at(throughput, "inferences_per_second").is_number()) {
    section.field(
        "throughput",
        fmt::format("{} inferences a second{}", amount_text(throughput.at("inferences_per_second")),
                    callers == 1
                        ? ""
                        : fmt::format(" from {} callers, {:.1f} in flight on average", callers,
                                      throughput.at("mean_in_flight").get<double>())));
  }
  if (pacing.is_null()) return;
  section.field("deadlines",
                fmt::format("{}; at {:g} Hz a call has {}", missed_text(run),
                            run.at("config").at("rate_hz").get<double>(),
                            duration_text(pacing.at("period_ms"))),
                pacing.at("missed_deadlines") > 0 ? Field::Style::kAlert : Field::Style::kPlain);
  section.field("response", fmt::format("p50 {}, p99 {}, max {} from the scheduled start",
                                        duration_text(pacing.at("response_p50_ms")),
                                        duration_text(pacing.at("response_p99_ms")),
                                        duration_text(pacing.at("response_max_ms"))));
}

std::string change_cost_text(const Json& shape, const TimeScale& scale) {
  const Json& cost = shape.at("change_cost_ms");
  if (cost.is_null()) return "n/a";
  const Json& low = shape.at("change_cost_low_ms");
  const bool is_clear = low.is_number() && (low > 0 || shape.at("change_cost_high_ms") < 0);
  return fmt::format("{}{}{}", is_clear ? "" : "~", cost >= 0 ? "+" : "", scale.number(cost));
}

}  // namespace

Json median_load_ms(const Json& run) {
  std::vector<double> loads;
  for (const Json& process : list_at(run, "processes")) {
    loads.push_back(process.at("load_ms"));
  }
  return loads.empty() ? run.at("load_ms") : Json(median(loads));
}

std::string endurance_text(const Json& run) {
  const Json& endurance = optional_at(run, "endurance");
  if (endurance.is_null()) return "";
  const Json& parted = endurance.at("parted_at_ms");
  return fmt::format(
      "p50 {}, against a burst of {}{}{}; {}", duration_text(endurance.at("sustained_p50_ms")),
      duration_text(endurance.at("burst_p50_ms")),
      list_at(run, "processes").size() > 1 ? " in the first process" : "",
      list_at(run, "shapes").empty() ? "" : " (scaled to the first shape)",
      parted.is_null() ? "no slowdown in " + duration_text(endurance.at("duration_ms"))
                       : "they parted after " + duration_text(parted));
}

std::string missed_text(const Json& run) {
  const Json& pacing = run.at("pacing");
  const Json& unstarted = pacing.at("calls_not_started");
  return fmt::format(
      "{} of {} missed{}", pacing.at("missed_deadlines").dump(), pacing.at("calls_due").dump(),
      unstarted > 0 ? fmt::format(", {} of them never started", unstarted.dump()) : "");
}

std::string latency_title(const Json& run) {
  const Json& latency = run.at("latency");
  return fmt::format("latency ({}, {})", TimeScale(latency.at("p50_ms")).unit(),
                     count_text(latency.at("sample_count"), "iteration"));
}

void add_latency(const Json& run, Medium medium, Section& section) {
  const Json& latency = run.at("latency");
  if (latency.at("sample_count") == 0) return;
  const TimeScale scale(latency.at("p50_ms"));
  Table table{std::vector<Row>(2), 0};
  for (const std::string name : {"p50", "p90", "p95", "p99", "mean", "stddev", "min", "max"}) {
    table.rows[0].push_back(fmt::format("{:>6}", name));
    table.rows[1].push_back(scale.number(latency.at(name + "_ms")));
  }
  section.add(std::move(table));
  add_interval(latency, scale, section);
  if (const auto& processes = list_at(run, "processes"); processes.size() > 1) {
    const auto [fastest, slowest] =
        std::ranges::minmax_element(processes, {}, [](const Json& p) { return p.at("p50_ms"); });
    section.field("processes", fmt::format("{}, pooled above; their own p50s span {} to {}",
                                           processes.size(), scale.number(fastest->at("p50_ms")),
                                           scale.text(slowest->at("p50_ms"))));
  }
  add_calling_pattern(run, medium, section);
  if (const std::string text = endurance_text(run); !text.empty()) section.field("sustained", text);
  if (const Json& warmup = latency.at("warmup_ms"); !warmup.empty()) {
    section.field("warm-up", fmt::format("first {}, mean {} ({}, excluded)",
                                         scale.text(latency.at("warmup_first_ms")),
                                         scale.text(latency.at("warmup_mean_ms")),
                                         count_text(warmup.size(), "iteration")));
  }
  if (medium == Medium::kPage) return add_timeline(run, "Latency", 500, section);
  if (std::string histogram = text_histogram(run); !histogram.empty()) {
    section.add(Code{std::move(histogram)});
  }
}

Section shapes_section(const Json& run) {
  const auto& shapes = list_at(run, "shapes");
  if (shapes.empty() || run.at("latency").at("sample_count") == 0) return {};
  const TimeScale scale(run.at("latency").at("min_ms"));
  Section section{fmt::format("shapes ({})", scale.unit())};
  Table table{{{"", "samples", "first", "p50", "p99", "repeated", "change"}}};
  for (const Json& shape : shapes) {
    table.rows.push_back({sizes_text(shape.at("dims")), shape.at("sample_count").dump(),
                          scale.number(shape.at("first_ms")), scale.number(shape.at("p50_ms")),
                          scale.number(shape.at("p99_ms")),
                          scale.number(shape.at("repeated_p50_ms")),
                          change_cost_text(shape, scale)});
  }
  section.add(std::move(table));
  section.field("change",
                "what a call costs more after another shape than after its own (repeated); ~ marks "
                "one that may be noise");
  return section;
}

Section cold_start_section(const Json& run) {
  const Json& cold = optional_at(run, "cold_start");
  if (optional_at(cold, "first_result_ms").is_null()) return {};
  const bool has_spread = cold.contains("fastest");
  const TimeScale scale(cold.at("first_result_ms"));
  Section section{fmt::format(
      "cold start ({}{})", scale.unit(),
      has_spread ? fmt::format(", {} fresh processes", run.at("processes").size()) : "")};
  Table table{{{"library", "set-up", "session", "1st inference", "first result"}}, 0};
  const auto add_row = [&](const Json& steps, const char* label) {
    Row& row = table.rows.emplace_back();
    if (has_spread) row.emplace_back(label);
    for (const char* step : {"library_load_ms", "runtime_setup_ms", "session_creation_ms",
                             "first_inference_ms", "first_result_ms"}) {
      // A step can be a thousandth of the whole.
      const double value = scale.in_unit(steps.at(step));
      row.push_back(value < 1 ? fmt::format("{:.2g}", value) : scale.number(steps.at(step)));
    }
  };
  if (has_spread) {
    table.text_columns = 1;
    table.rows[0].insert(table.rows[0].begin(), "");
    add_row(cold.at("fastest"), "fastest");
  }
  if (list_at(run, "processes").size() != 2) add_row(cold, "median");
  if (has_spread) add_row(cold.at("slowest"), "slowest");
  section.add(std::move(table));
  return section;
}

}  // namespace ort_runner
