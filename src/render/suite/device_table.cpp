#include "analysis/history/figures.hpp"
#include "render/suite/suite_sections.hpp"
#include "render/units.hpp"
#include "result/benchmarks.hpp"

namespace ort_runner {
namespace {

using Rows = std::vector<Row>;

// The first two get a column only where some run has them.
constexpr std::array kFigureHeadings{"tokens/s", "real-time factor", "p50 ms",
                                     "p99 ms",   "load ms",          "peak MiB"};
constexpr std::size_t kLoopFigures = 2;
constexpr std::size_t kNameColumns = 2;

std::string three_digits(const std::optional<double>& value) {
  if (!value) return "-";
  return *value >= 99.95 ? fmt::format("{:.0f}", *value) : fmt::format("{:#.3g}", *value);
}

// Those of a run that was cut short would look as good as the others.
Row figure_cells(const Run* run) {
  Row cells(kFigureHeadings.size(), "-");
  if (run == nullptr || run->outcome.status != Status::kOk) return cells;
  if (run->generation) cells[0] = three_digits(run->generation->decode_tokens_per_s);
  if (run->real_time) cells[1] = three_digits(run->real_time->factor);
  cells[2] = three_digits(run->latency.p50_ms);
  cells[3] = three_digits(run->latency.p99_ms);
  cells[4] = three_digits(run->load_ms);
  if (run->memory.peak_rss_bytes) cells[5] = mebibytes(run->memory.peak_rss_bytes);
  return cells;
}

std::string device_status(const DeviceReport& device, Words notes = {}) {
  if (!device.result) return device.status;
  std::erase_if(notes, [&](const std::string& note) { return contains(device.status, note); });
  notes.insert(notes.begin(), device.status);
  const Outcome& outcome = device.result->outcome();
  if (std::ranges::count(outcome.gates, GateOutcome::kSkipped, &Gate::outcome) > 0)
    notes.emplace_back("gates skipped");
  if (!outcome.warnings.empty()) notes.push_back(count_text(outcome.warnings.size(), "warning"));
  return joined(notes, ", ");
}

// `figures` is how many columns, after the names, are aligned to the right.
std::string aligned_rows(const Rows& rows, std::size_t figures) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(printable(row[i])));
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const bool is_figure = i >= kNameColumns && i < kNameColumns + figures;
      text += is_figure ? fmt::format("{:>{}}  ", printable(row[i]), widths[i])
                        : fmt::format("{:<{}}  ", printable(row[i]), widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

Words standing_of_case(const Benchmark& benchmark, std::size_t index) {
  Words notes = findings_of(benchmark, index);
  const auto* comparison = std::get_if<Comparison>(&benchmark.body);
  if (comparison == nullptr || comparison->cases[index].has_failed()) return notes;
  const ComparedCase& one = comparison->cases[index];
  if (index > 0 && one.ratio) notes.insert(notes.begin(), "ratio " + ratio_text(*one.ratio));
  notes.insert(notes.begin(), name_of(one.verdict));
  return notes;
}

std::string devices_as_rows(const std::vector<DeviceReport>& devices) {
  Rows rows;
  const auto add = [&](Row row, const Row& figures, std::string status) {
    row.insert(row.end(), figures.begin(), figures.end());
    row.push_back(std::move(status));
    rows.push_back(std::move(row));
  };
  add({"serial", "device"}, {kFigureHeadings.begin(), kFigureHeadings.end()}, "status");
  for (const DeviceReport& device : devices) {
    const Run* plain = device.result ? device.result->run() : nullptr;
    add({device.serial, device.description}, figure_cells(plain),
        device_status(device, plain != nullptr ? doubt_labels(*plain) : Words()));
    if (!device.result || plain != nullptr) continue;
    const Benchmark benchmark = benchmarks_of(*device.result).at(0);
    for (std::size_t i = 0; const auto& [label, run] : benchmark.runs()) {
      add({"", "  " + label.value_or("")}, figure_cells(run),
          joined(standing_of_case(benchmark, i++), ", "));
    }
  }
  for (std::size_t column = kNameColumns + kLoopFigures; column-- > kNameColumns;) {
    if (std::any_of(rows.begin() + 1, rows.end(), [&](Row& row) { return row[column] != "-"; }))
      continue;
    for (Row& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
  }
  return aligned_rows(rows, rows.front().size() - kNameColumns - 1);
}

std::string against_baseline(double ratio, Verdict verdict) {
  return fmt::format("{}x the baseline ({})", ratio_text(ratio), name_of(verdict));
}

Words suite_cell(const Benchmark& benchmark, std::size_t index) {
  const auto [label, run] = benchmark.runs().at(index);
  Words parts = findings_of(benchmark, index);
  if (run->outcome.status != Status::kOk) return parts;
  const Row figures = figure_cells(run);
  Words lead{figures[kLoopFigures] + (run->shapes.empty() ? " ms" : " ms pooled")};
  for (std::size_t i = 0; i < kLoopFigures; ++i) {
    if (figures[i] != "-") lead.push_back(figures[i] + " " + kFigureHeadings.at(i));
  }
  if (const Change* change = benchmark.change_of(label)) {
    if (change->ratio) lead.push_back(against_baseline(*change->ratio, change->verdict));
    if (!change->differences.empty()) lead.emplace_back("CHANGED");
  }
  parts.insert(parts.begin(), lead.begin(), lead.end());
  return parts;
}

// By their headings: the benchmark's own, which is "", and then its cases or its shapes.
std::vector<std::pair<std::string, Words>> suite_cells(const Benchmark& benchmark) {
  std::vector<std::pair<std::string, Words>> cells(1);
  const bool is_ok = benchmark.outcome().status == Status::kOk;
  if (const Run* plain = std::get_if<Run>(&benchmark.body)) {
    cells[0].second = suite_cell(benchmark, 0);
    for (const ShapeResult& shape : is_ok ? plain->shapes : std::vector<ShapeResult>()) {
      cells.push_back({sizes_text(shape.dims), {three_digits(shape.p50_ms) + " ms"}});
      for (const ShapeRatio& one : benchmark.change.value_or(Change()).shape_ratios) {
        if (one.shape == cells.back().first)
          cells.back().second.push_back(against_baseline(one.ratio, one.verdict));
      }
    }
  } else {
    if (!is_ok) cells[0].second.push_back(name_of(benchmark.outcome().status));
    for (const LabelledRun& one : benchmark.runs())
      cells.emplace_back(one.label.value_or(""), suite_cell(benchmark, cells.size() - 1));
  }
  if (!benchmark.outcome().gate_failures.empty()) cells[0].second.emplace_back("GATE NOT MET");
  return cells;
}

std::string devices_as_columns(const std::vector<DeviceReport>& devices) {
  Rows rows{{"p50"}, {""}};
  Row status{"status"};
  std::vector<std::pair<std::string, std::string>> keys(rows.size());  // a benchmark and a heading
  // One device may have a case that another lacks, so a new row joins those of its benchmark.
  const auto row_of = [&](const std::string& name, const std::string& heading) -> Row& {
    auto key = std::ranges::find(keys, std::pair(name, heading));
    if (key != keys.end()) return *(rows.begin() + (key - keys.begin()));
    key = std::ranges::find(keys, std::pair(name, std::string()));
    while (key != keys.end() && key->first == name) ++key;
    Row& row = *rows.insert(rows.begin() + (key - keys.begin()), Row(devices.size() + 1, "-"));
    keys.insert(key, {name, heading});
    row[0] = heading.empty() ? name : "  " + heading;
    return row;
  };
  for (const DeviceReport& device : devices) {
    const std::size_t column = status.size();
    rows[0].push_back(device.serial);
    rows[1].push_back(device.description);
    status.push_back(device_status(device));
    const Suite* suite = device.result ? device.result->suite() : nullptr;
    if (suite == nullptr) continue;
    for (const Benchmark& benchmark : suite->benchmarks) {
      for (const auto& [heading, parts] : suite_cells(benchmark))
        row_of(benchmark.name, heading)[column] = joined(parts, ", ");
    }
    for (const std::string& name : suite->not_run) row_of(name, "")[column] = "not run";
  }
  rows.push_back(std::move(status));
  return aligned_rows(rows, 0);
}

}  // namespace

std::string table_of_devices(const std::vector<DeviceReport>& devices) {
  const bool is_suite = std::ranges::any_of(devices, [](const DeviceReport& device) {
    return device.result && device.result->suite() != nullptr;
  });
  return is_suite ? devices_as_columns(devices) : devices_as_rows(devices);
}

}  // namespace ort_runner
