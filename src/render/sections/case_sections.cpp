#include "render/sections/case_sections.hpp"

#include "render/charts.hpp"
#include "render/sections/run_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostDifferingOperators = 8;

void add_curve(const std::vector<Point>& points, const AxisTitles& titles, Section& section) {
  if (points.size() < 2) return;
  const auto [least, most] = std::ranges::minmax(points, {}, &Point::y);
  // Sizes and figures share the kind of scale, so that linear growth is a straight line.
  const bool is_log = least.y > 0 && scale_over(points.front().x, points.back().x).is_log;
  const auto scale = [&](double low, double high) {
    return Scale{is_log ? low / 1.15 : 0, high * (is_log ? 1.15 : 1.05), is_log};
  };
  Plot plot(scale(points.front().x, points.back().x), scale(least.y, most.y));
  plot.draw(Plot::Mark::kLine, points);
  plot.draw(Plot::Mark::kPoints, points, "a case");
  section.add(plot.figure(fmt::format("{} against {}.", titles.y, titles.x), titles));
}

}  // namespace

std::string verdict_text(const ComparedCase& one, Objective objective) {
  std::string text = name_of(one.verdict);
  if (objective == Objective::kMemory || objective == Objective::kCpuTime) {
    if (one.verdict == Verdict::kFaster) text = "lower";
    if (one.verdict == Verdict::kSlower) text = "higher";
  }
  return text + (one.outputs.match == false ? ", WRONG" : "");
}

Section objective_section(const NamedCases& cases, Objective objective, const TimeScale& time) {
  Section section{"what the ratio is about: "};
  const auto about = [&](const char* figure, const auto& text_of) {
    section.title += figure;
    for (const NamedCase& one : cases) section.field(one.name, text_of(one.run));
  };
  if (objective == Objective::kThroughput) {
    about("mean time per inference",
          [&](const Run& run) { return time.text(run.latency.mean_ms); });
  } else if (objective == Objective::kCpuTime) {
    about("CPU time per inference",
          [&](const Run& run) { return time.text(run.conditions.per_inference.cpu_ms); });
  } else if (objective == Objective::kMemory) {
    about("memory, with the runtime", [](const Run& run) {
      std::optional<std::uint64_t> most;
      for (const ProcessResult& process : run.processes)
        most = std::max(most, process.footprint_bytes);
      return mebibytes(most) + " MiB";
    });
  }
  return section;
}

Section differences_section(const NamedCases& cases, const std::vector<Difference>& differences) {
  Section section{"settings that differ"};
  for (const auto& [setting, values] : differences) {
    Row texts;
    for (const SettingValue& value : values) texts.push_back(value.text());
    if (!setting.starts_with("runtime")) section.field(setting, joined(texts, " | "));
  }
  const auto has_other_runtime = [&](const NamedCase& one) {
    const auto& runtime = one.run.system.runtime;
    return runtime && runtime.get() != cases.front().run.system.runtime.get();
  };
  if (std::ranges::none_of(cases, has_other_runtime)) return section;
  for (const NamedCase& one : cases) {
    if (const auto& runtime = one.run.system.runtime) {
      section.field(one.name, fmt::format("{} ({})", runtime_text(*runtime), runtime->build));
    }
  }
  return section;
}

Section calls_section(const NamedCases& cases, const TimeScale& time) {
  Table table{{{"", "per second", "CPU time each", "deadlines"}}};
  bool is_like_an_app = false;
  for (const auto& [name, one, run] : cases) {
    is_like_an_app = is_like_an_app || run.pacing || run.config.asked.schedule.callers > 1;
    table.rows.push_back({name, text_or(run.throughput.inferences_per_second, amount_text),
                          time.text(run.conditions.per_inference.cpu_ms),
                          text_or(run.pacing, missed_text, "-")});
  }
  if (!is_like_an_app) return {};
  return {"calls (the verdict is about the latency of each)", {std::move(table)}};
}

Section sweep_section(const Sweep& sweep, const TimeScale& time, Medium medium) {
  Table table{{{"size", "p50 " + time.unit(), "peak MiB"}}, 0};
  std::vector<Point> times;
  std::vector<Point> peaks;
  for (std::size_t i = 0; i < sweep.sizes.size(); ++i) {
    const auto size = static_cast<double>(sweep.sizes[i]);
    const auto& ms = sweep.p50_ms.at(i);
    const auto& bytes = sweep.peak_bytes.at(i);
    table.rows.push_back({std::to_string(sweep.sizes[i]), time.number(ms), mebibytes(bytes)});
    if (ms) times.push_back({size, *ms * time.per_ms});
    if (bytes) peaks.push_back({size, static_cast<double>(*bytes) / (1 << 20)});
  }
  table.rows.push_back({"~", if_any(sweep.time_exponent, "size^{:.2f}"),
                        if_any(sweep.memory_exponent, "size^{:.2f}")});
  Section section{fmt::format("growth with {} (from {})", sweep.axis, sweep.labels.at(0))};
  if (medium == Medium::kPage) {
    add_curve(times, {sweep.axis, fmt::format("p50 in {}", time.unit())}, section);
    add_curve(peaks, {sweep.axis, "The working set's peak in MiB"}, section);
  }
  section.add(std::move(table));
  return section;
}

Section operator_difference_section(const NamedCases& cases, const OperatorDifferences& difference,
                                    const TimeScale& time, Medium medium) {
  double before = 0;
  double after = 0;
  for (const OperatorChange& one : difference.operators) {
    before += one.baseline_ms;
    after += one.case_ms;
  }
  const TimeScale scale = time.fitted_to(std::min(before, after));
  const auto row_of = [&](std::string name, double from, double to) {
    return Row{std::move(name), scale.number(from), scale.number(to),
               (to >= from ? "+" : "") + scale.number(to - from)};
  };
  Table table{{{"", "baseline", "this case", "difference"}}};
  std::vector<Bar> bars;
  for (const auto& [op, from, to, change] :
       first_of(difference.operators, kMostDifferingOperators)) {
    table.rows.push_back(row_of(op, from, to));
    bars.push_back({op,
                    table.rows.back().back() + " " + scale.unit(),
                    std::min(change, 0.0),
                    std::max(change, 0.0),
                    {},
                    change < 0 ? Bar::Tone::kGood : Bar::Tone::kBad});
  }
  table.rows.push_back(row_of("all operators", before, after));
  const char* call = cases.front().run.generation ? "decode step" : "inference";
  Section section{fmt::format("operators of '{}' ({} per {}, one profile each)", difference.label,
                              scale.unit(),
                              difference.part ? "call of " + *difference.part : call)};
  if (medium == Medium::kPage) {
    section.add(
        bar_figure("Each operator type against the baseline.", bars,
                   {.title = fmt::format("difference in {}", scale.unit()),
                    .tones = {{Bar::Tone::kGood, "time saved"}, {Bar::Tone::kBad, "time added"}},
                    .reference_line = "no change",
                    .reference = 0,
                    .per_unit = scale.per_ms}));
  }
  section.add(std::move(table));
  for (const auto& [name, one, run] : cases) {
    const bool is_baseline = &run == &cases.front().run;
    if (difference.part || (!is_baseline && one.label != difference.label)) continue;
    const ProfileResult& profile = run.profile.value();
    section.field(
        is_baseline ? "baseline" : "this case",
        fmt::format("inserted: {}; {}", inserted_text(profile), overhead_text(profile, scale)));
  }
  return section;
}

}  // namespace ort_runner
