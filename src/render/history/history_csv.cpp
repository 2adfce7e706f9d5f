#include "render/formats/csv_cells.hpp"
#include "render/history/history_text.hpp"

namespace ort_runner {
namespace {

CsvColumns history_columns(const History& history, const HistoryLine& line, const HistoryRun& run,
                           std::span<const LastingChange> changes) {
  const HistoryReport& report = history.reports.at(run.report);
  CsvColumns columns{{"benchmark", csv_cell(line.benchmark)},
                     {"device", csv_cell(line.device)},
                     {"created_at", csv_cell(report.created_at)},
                     {"status", csv_cell(name_of(run.figures.status))}};
  for (std::size_t i = 0; i < kMetrics.size(); ++i) {
    const auto metric = static_cast<Metric>(i);
    const MetricValue* own = run.figures.find(metric);
    const bool is_whole = kMetrics.at(i).unit == Unit::kBytes;
    std::string cell;
    if (own != nullptr) cell = is_whole ? csv_cell(Count{own->value}) : csv_cell(own->value);
    columns.emplace_back(name_of(metric), std::move(cell));
    if (metric != Metric::kP50) continue;
    columns.emplace_back("p50_low_ms", own != nullptr ? csv_cell(own->low) : "");
    columns.emplace_back("p50_high_ms", own != nullptr ? csv_cell(own->high) : "");
    columns.emplace_back("fastest_p50_ms", own != nullptr ? csv_cell(own->fastest) : "");
  }
  Words steps;
  Words others;
  for (const LastingChange& change : changes) {
    steps.push_back(fmt::format("{}{} {}{}", change.is_of_fastest ? "fastest_" : "",
                                name_of(change.metric), step_text(change),
                                change.is_gradual ? " gradually" : ""));
    for (const OtherChange& other : change.also_changed) {
      std::string text = other_changes_text({other});
      if (std::ranges::count(others, text) == 0) others.push_back(std::move(text));
    }
  }
  // Later releases add only at the end.
  columns.insert(columns.end(), {{"lasting_change", csv_cell(joined(steps, ", "))},
                                 {"also_changed", csv_cell(joined(others, "; "))},
                                 {"changed", csv_cell(other_changes_text(run.changed))},
                                 {"doubts", csv_cell(joined(run.figures.doubts, ", "))},
                                 {"report", csv_cell(report.path)},
                                 {"tags", csv_cell(tags_text(report.tags))}});
  return columns;
}

}  // namespace

std::string history_csv(const History& history) {
  std::string text;
  for (const HistoryLine& line : history.lines) {
    for (std::size_t place = 0; place < line.runs.size(); ++place) {
      const auto changes = std::ranges::equal_range(line.changes, place, {}, &LastingChange::run);
      add_csv_line(
          history_columns(history, line, line.runs[place], {changes.begin(), changes.end()}), text);
    }
  }
  return text;
}

}  // namespace ort_runner
