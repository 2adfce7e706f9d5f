#include "render/sections/case_sections.hpp"

#include "render/charts.hpp"
#include "render/sections/run_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {

Figure ratio_figure(const std::vector<ComparedCase>& cases, Objective objective) {
  std::vector<Bar> bars;
  for (const ComparedCase& one : cases) {
    if (!one.ratio) continue;
    Bar::Tone tone = one.verdict == Verdict::kUndecided ? Bar::Tone::kUnsure : Bar::Tone::kPlain;
    if (one.verdict == Verdict::kFaster) tone = Bar::Tone::kGood;
    if (one.verdict == Verdict::kSlower || one.outputs.match == false) tone = Bar::Tone::kBad;
    bars.push_back({one.label, ratio_text(*one.ratio) + " " + verdict_text(one, objective),
                    one.ratio_low.value_or(*one.ratio), one.ratio_high.value_or(*one.ratio),
                    one.ratio, tone});
  }
  using enum Bar::Tone;
  return bar_figure("Each case against the baseline, with its 95% interval.", bars,
                    {.title = name_of(objective) + " over the baseline's",
                     .tones = {{kGood, "better"},
                               {kBad, "worse or wrong"},
                               {kPlain, "the same"},
                               {kUnsure, "undecided"}},
                     .mark = "the ratio",
                     .reference_line = "the baseline",
                     .reference = 1,
                     .is_log = true});
}

void add_case_charts(const std::vector<ComparedCase>& cases, const TimeScale& scale,
                     Document& document) {
  Section over_time{"latency over time"};
  std::vector<Bar> spreads;
  for (const ComparedCase& one : cases) {
    const Latency& latency = one.run.latency;
    if (latency.sample_count == 0) continue;
    // All cases together get as much detail as a few single runs.
    add_timeline(one.run, one.label, scale, std::clamp<std::size_t>(4000 / cases.size(), 1, 300),
                 over_time);
    spreads.push_back({one.label,
                       scale.text(latency.p50_ms) + ", p99 " + scale.text(latency.p99_ms),
                       latency.min_ms.value(), latency.p99_ms.value(), latency.p50_ms.get()});
  }
  document.push_back(std::move(over_time));
  if (spreads.empty()) return;
  const BarAxis axis{.title = fmt::format("latency in {}", scale.unit()),
                     .tones = {{Bar::Tone::kPlain, "from the fastest sample to p99"}},
                     .mark = "p50",
                     .is_log = true,
                     .per_unit = scale.per_ms};
  document.push_back(
      {"distribution", {bar_figure("How far each case's times spread.", spreads, axis)}});
}

}  // namespace ort_runner
