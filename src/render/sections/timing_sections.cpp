#include "render/sections/run_sections.hpp"

#include "analysis/statistics/quantiles.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

std::string change_cost_text(const ShapeResult& shape, const TimeScale& scale) {
  const auto& cost = shape.change_cost_ms;
  if (!cost) return "n/a";
  const bool is_clear =
      shape.change_cost_low_ms.value_or(0) > 0 || shape.change_cost_high_ms.value_or(0) < 0;
  return fmt::format("{}{}{}", is_clear ? "" : "~", *cost >= 0 ? "+" : "", scale.number(cost));
}

}  // namespace

std::optional<double> least_p50_ms(const Run& run) {
  std::optional<double> least = run.latency.p50_ms;
  for (const ShapeResult& shape : run.shapes) {
    if (shape.p50_ms) least = std::min(least.value_or(*shape.p50_ms), *shape.p50_ms);
  }
  return least;
}

TimeScale latency_scale(const Run& run) { return TimeScale(least_p50_ms(run)); }

TimeScale load_scale(const Run& run) {
  const auto& whole = run.cold_start.median.first_result_ms;
  return TimeScale(whole ? whole : run.load_ms);
}

std::optional<double> median_load_ms(const Run& run) {
  Times loads;
  for (const ProcessResult& process : run.processes) loads.push_back(process.load_ms);
  return loads.empty() ? run.load_ms.get() : median(loads);
}

std::string endurance_text(const Run& run, const TimeScale& scale) {
  if (!run.endurance) return "";
  const auto& [duration, burst, sustained, parted] = *run.endurance;
  return fmt::format("p50 is {} at the end and {} at the start{}{}; {} {}", scale.text(sustained),
                     scale.text(burst), run.processes.size() > 1 ? " of the first process" : "",
                     run.shapes.empty() ? "" : " (scaled to the first shape)",
                     parted ? "it slowed down after" : "no slowdown in",
                     time_text(parted.value_or(duration)));
}

std::string missed_text(const Pacing& pacing) {
  const std::int64_t unstarted = pacing.calls_not_started;
  return fmt::format("{} of {} missed{}", pacing.missed_deadlines, pacing.calls_due,
                     unstarted > 0 ? fmt::format(", {} of them never started", unstarted) : "");
}

void add_calling_pattern(const Run& run, Medium medium, Section& section) {
  const Schedule& schedule = run.config.asked.schedule;
  const auto& [per_second, in_flight] = run.throughput;
  if (per_second && (schedule.callers > 1 || medium != Medium::kTerminal)) {
    std::string text = amount_text(*per_second) + " inferences a second";
    if (schedule.callers != 1) {
      text += fmt::format(" from {} callers, {:.1f} in flight on average", schedule.callers,
                          in_flight.value());
    }
    section.field("throughput", text);
  }
  if (!run.pacing) return;
  const Pacing& pacing = *run.pacing;
  const TimeScale scale = latency_scale(run);
  section.field("deadlines",
                fmt::format("{}; at {:g} Hz a call has {}", missed_text(pacing),
                            schedule.rate_hz.value(), scale.text(pacing.period_ms)),
                pacing.missed_deadlines > 0 ? Field::Style::kAlert : Field::Style::kPlain);
  section.field("response",
                fmt::format("p50 {}, p99 {}, max {} from the scheduled start",
                            scale.text(pacing.response_p50_ms), scale.text(pacing.response_p99_ms),
                            scale.text(pacing.response_max_ms)));
}

void add_latency(const Run& run, Medium medium, Section& section) {
  const Latency& latency = run.latency;
  const TimeScale scale = latency_scale(run);
  Table table{
      {{"   p50", "   p90", "   p95", "   p99", "  mean", "stddev", "   min", "   max"}, {}}, 0};
  for (const auto& ms : {latency.p50_ms, latency.p90_ms, latency.p95_ms, latency.p99_ms,
                         latency.mean_ms, latency.stddev_ms, latency.min_ms, latency.max_ms}) {
    table.rows[1].push_back(scale.number(ms));
  }
  section.add(std::move(table));
  if (latency.p50_low_ms) {
    const bool is_cut_off =
        latency.p50_interval_spans_processes && (latency.p50_low_ms.get() == latency.min_ms.get() ||
                                                 latency.p50_high_ms.get() == latency.max_ms.get());
    section.field(
        "p50 interval",
        fmt::format("{} to {} ({}); {} can differ by more", scale.number(latency.p50_low_ms),
                    scale.text(latency.p50_high_ms),
                    is_cut_off ? "under 95%, since it ends at the samples: raise --repeat" : "95%",
                    latency.p50_interval_spans_processes ? "a later run" : "another process"));
  }
  if (run.processes.size() > 1) {
    const auto [fastest, slowest] = std::ranges::minmax(run.processes, {}, &ProcessResult::p50_ms);
    section.field("processes", fmt::format("{}, pooled above; their own p50s span {} to {}",
                                           run.processes.size(), scale.number(fastest.p50_ms),
                                           scale.text(slowest.p50_ms)));
  }
  add_calling_pattern(run, medium, section);
  if (run.endurance) section.field("sustained", endurance_text(run, scale));
  if (!latency.warmup_ms.empty()) {
    section.field("warm-up", fmt::format("first {}, mean {} ({}, excluded)",
                                         scale.text(latency.warmup_first_ms),
                                         scale.text(latency.warmup_mean_ms),
                                         count_text(latency.warmup_ms.size(), "iteration")));
  }
  if (medium == Medium::kPage) return add_timeline(run, "Latency", scale, 500, section);
  if (std::string histogram = text_histogram(run, scale); !histogram.empty()) {
    section.add(Code{std::move(histogram)});
  }
}

Section shapes_section(const Run& run, const TimeScale& scale) {
  if (run.shapes.empty() || run.generation || run.latency.sample_count == 0) return {};
  Table table{{{"", "samples", "first", "p50", "p99", "repeated", "change"}}};
  for (const ShapeResult& shape : run.shapes) {
    table.rows.push_back({sizes_text(shape.dims), std::to_string(shape.sample_count),
                          scale.number(shape.first_ms), scale.number(shape.p50_ms),
                          scale.number(shape.p99_ms), scale.number(shape.repeated_p50_ms),
                          change_cost_text(shape, scale)});
  }
  return {fmt::format("shapes ({})", scale.unit()),
          {std::move(table), Field{"change",
                                   "the extra time that a call takes when the call before it had "
                                   "another shape; ~ means that it may be noise"}}};
}

Section cold_start_section(const Run& run) {
  const ColdStart& cold = run.cold_start;
  if (!cold.median.first_result_ms) return {};
  const TimeScale scale = load_scale(run);
  const TimeScale of_calls = latency_scale(run);
  Table table{{{"library", "set-up", "session", run.generation ? "1st generation" : "1st inference",
                "first result"}},
              0};
  const auto add_row = [&](const ColdStartSteps& steps, const char* label) {
    Row& row = table.rows.emplace_back();
    if (cold.fastest) row.emplace_back(label);
    for_each_member(steps, [&](const FieldInfo&, const Reading<double>& ms) {
      // An inference keeps the unit that it has everywhere else.
      row.push_back((&ms == &steps.first_inference_ms ? of_calls : scale).text(ms));
    });
  };
  if (cold.fastest) {
    table.text_columns = 1;
    table.rows[0].insert(table.rows[0].begin(), "");
    add_row(*cold.fastest, "fastest");
  }
  if (run.processes.size() != 2) add_row(cold.median, "median");
  if (cold.fastest) add_row(cold.slowest.value(), "slowest");
  const auto count = cold.fastest ? fmt::format(" ({} fresh processes)", run.processes.size()) : "";
  return {"cold start" + count, {std::move(table)}};
}

}  // namespace ort_runner
