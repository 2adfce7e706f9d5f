#include <set>

#include <ranges>

#include "render/charts.hpp"
#include "render/history/history_text.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// Older runs are only part of the line, since their dots would cover each other.
constexpr std::size_t kMostNotedRuns = 100;
constexpr std::size_t kMostListedRuns = 5;

std::string with_interval(const MetricValue& quantity) {
  const auto text = [&](double value) { return quantity_text(quantity.metric, value); };
  if (!quantity.low || !quantity.high) return text(quantity.value);
  return fmt::format("{} ({} to {})", text(quantity.value), text(*quantity.low),
                     text(*quantity.high));
}

std::string run_notes(const HistoryReport& report, const HistoryRun& run) {
  Words notes = run.figures.doubts;
  if (!report.tags.empty()) notes.push_back(tags_text(report.tags));
  if (!run.changed.empty()) notes.push_back(other_changes_text(run.changed));
  return joined(notes, "; ");
}

// One metric of one benchmark. Each report is a step along x, so busy days do not crowd.
class MetricChart {
 public:
  MetricChart(const History& history, std::span<const HistoryLine> lines, Metric metric)
      : history_(history), lines_(lines), metric_(metric) {
    std::set<std::size_t> reports;
    for (const HistoryLine& line : lines) {
      for (const HistoryRun& run : line.runs) {
        reports.insert(run.report);
        const MetricValue* own = run.figures.find(metric);
        if (own == nullptr) continue;
        least_ = std::min(
            {least_, own->value, own->low.value_or(own->value), own->fastest.value_or(own->value)});
        most_ = std::max({most_, own->value, own->high.value_or(own->value)});
      }
    }
    reports_.assign(reports.begin(), reports.end());
    if (traits_of(metric).unit == Unit::kBytes)
      std::tie(unit_, scale_) = std::pair("MiB", 1.0 / (1 << 20));
    if (traits_of(metric).unit == Unit::kShare) std::tie(unit_, scale_) = std::pair("%", 100.0);
    if (traits_of(metric).unit == Unit::kMilliseconds && has_points())
      std::tie(unit_, scale_) = std::pair(TimeUnit(least_).name, TimeUnit(least_).per_ms);
  }

  bool has_points() const { return least_ <= most_; }

  Figure figure() const {
    const auto last = static_cast<double>(reports_.size() - 1);
    // With room for a tenth, so that noise does not fill the chart.
    const double room = traits_of(metric_).unit == Unit::kShare ? 0.005 : most_ * 0.05;
    const Scale y = most_ - least_ > 2 * room
                        ? scale_over(least_ * scale_, most_ * scale_)
                        : Scale{std::max(least_ - room, 0.0) * scale_, (most_ + room) * scale_};
    Plot plot({-0.5, last + 0.5}, y);
    plot.name_x(-0.5, date_text(history_.reports.at(reports_.front())));
    if (last > 0) plot.name_x(last + 0.5, date_text(history_.reports.at(reports_.back())));
    for (const HistoryLine& line : lines_) add_line(line, plot);
    const std::string_view title = traits_of(metric_).title;
    return plot.figure(fmt::format("{}, report by report.", title),
                       {"reports, from the oldest", fmt::format("{} ({})", title, unit_)});
  }

 private:
  double x_of(const HistoryRun& run) const {
    return static_cast<double>(std::ranges::lower_bound(reports_, run.report) - reports_.begin());
  }

  void add_line(const HistoryLine& line, Plot& plot) const {
    bool has_band = false;
    bool has_fastest = false;
    plot.start_series(line.device);
    std::vector<Point> middle;
    std::vector<Point> fastest;
    std::vector<Point> band;
    std::vector<Point> lower;
    for (std::size_t i = 0; i < line.runs.size(); ++i) {
      const HistoryRun& run = line.runs[i];
      const MetricValue* own = run.figures.find(metric_);
      if (own == nullptr) continue;
      const auto point = [&](const std::optional<double>& y) {
        return Point{x_of(run), y.value_or(own->value) * scale_};
      };
      middle.push_back(point(own->value));
      fastest.push_back(point(own->fastest));
      band.push_back(point(own->high));
      lower.push_back(point(own->low));
      has_band = has_band || own->low.has_value();
      has_fastest = has_fastest || own->fastest.value_or(own->value) < own->value * 0.99;
      if (i + kMostNotedRuns < line.runs.size()) continue;
      const HistoryReport& report = history_.reports.at(run.report);
      const std::string notes = run_notes(report, run);
      plot.note_point(middle.back(),
                      fmt::format("{}: {}{}{}", date_text(report), with_interval(*own),
                                  notes.empty() ? "" : "; ", notes));
    }
    band.insert(band.end(), lower.rbegin(), lower.rend());
    if (has_band) plot.draw(Plot::Mark::kBand, band, "95% interval");
    if (has_fastest) plot.draw(Plot::Mark::kDotted, fastest, "the fastest process");
    plot.draw(Plot::Mark::kLine, middle);
    for (const LastingChange& change : line.changes) {
      if (change.metric == metric_)
        plot.flag(x_of(line.runs.at(change.run)) - 0.5, step_text(change));
    }
  }

  const History& history_;
  std::span<const HistoryLine> lines_;
  Metric metric_;
  std::vector<std::size_t> reports_;
  double least_ = std::numeric_limits<double>::infinity();
  double most_ = 0;
  std::string_view unit_;
  double scale_ = 1;
};

Table latest_runs(const History& history, const HistoryLine& line) {
  Table table{{{"latest on " + line.device, "p50", "memory"}}, 1, 1, {""}};
  const auto latest = std::span(line.runs).last(std::min(line.runs.size(), kMostListedRuns));
  for (const auto& run : std::views::reverse(latest)) {
    const HistoryReport& report = history.reports.at(run.report);
    Row& row = table.rows.emplace_back(Row{date_text(report)});
    for (const Metric metric : {Metric::kP50, Metric::kMemory}) {
      const MetricValue* own = run.figures.find(metric);
      row.push_back(own != nullptr ? quantity_text(metric, own->value) : "");
    }
    table.remarks.push_back(run_notes(report, run));
  }
  return table;
}

}  // namespace

Section benchmark_over_time(const History& history, std::span<const HistoryLine> lines) {
  Section section{"benchmark " + lines.front().benchmark};
  for (std::size_t metric = 0; metric < kMetrics.size(); ++metric) {
    const MetricChart chart(history, lines, static_cast<Metric>(metric));
    if (kMetrics.at(metric).has_steps && chart.has_points()) section.add(chart.figure());
  }
  for (const HistoryLine& line : lines) section.add(latest_runs(history, line));
  return section;
}

}  // namespace ort_runner
