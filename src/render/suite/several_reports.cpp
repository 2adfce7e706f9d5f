#include <set>

#include "analysis/history/figures.hpp"
#include "analysis/history/history_builder.hpp"
#include "render/formats/csv_cells.hpp"
#include "render/formats/junit.hpp"
#include "render/render.hpp"
#include "render/suite/suite_sections.hpp"
#include "result/benchmarks.hpp"
#include "result/json/tracker_json.hpp"

namespace ort_runner {
namespace {

using AllParts = std::vector<ReportParts>;

std::string device_of(const ReportParts& report, const Benchmark& benchmark) {
  return device_name(*benchmark.runs().at(0).run, report.tags);
}

// Adds the device to equal names, which gives a tracker the same name next time. Where the devices
// are equal too, it adds the report's name.
void make_names_unique(AllParts& reports) {
  std::map<std::string, std::vector<std::pair<const ReportParts*, Benchmark*>>> by_name;
  for (ReportParts& report : reports) {
    for (Benchmark& one : report.benchmarks) by_name[one.name].emplace_back(&report, &one);
  }
  for (const auto& [name, all] : by_name) {
    if (all.size() == 1) continue;
    std::set<std::string> devices;
    for (const auto& [report, one] : all) devices.insert(device_of(*report, *one));
    for (const auto& [report, one] : all)
      one->name +=
          " (" + (devices.size() == all.size() ? device_of(*report, *one) : report->name) + ")";
  }
}

AllParts parts_of(std::vector<NamedReport> reports) {
  AllParts all;
  for (auto& [name, result] : reports) {
    ReportParts parts{std::move(name), result.created_at, result.tags};
    if (result.suite() != nullptr) parts.not_run = result.suite()->not_run;
    parts.benchmarks = benchmarks_of(std::move(result));
    all.push_back(std::move(parts));
  }
  make_names_unique(all);
  return all;
}

std::string several_csv(const AllParts& reports) {
  std::string text;
  for (const ReportParts& report : reports) {
    const std::string own = csv_text(report.benchmarks, &report.tags);
    text += own.substr(text.empty() ? 0 : own.find('\n') + 1);
  }
  return text;
}

std::string tracker_text(const AllParts& reports, Format format) {
  std::vector<NamedFigures> all;
  for (const ReportParts& report : reports) {
    for (const Benchmark& benchmark : report.benchmarks)
      std::ranges::move(figures_of(benchmark), std::back_inserter(all));
  }
  // A tracker would take two of one name for the same benchmark.
  std::map<std::string, int> seen;
  for (NamedFigures& one : all) {
    if (const int count = ++seen[one.name]; count > 1) one.name += fmt::format(" ({})", count);
  }
  return format == Format::kBencher ? bencher_text(all) : github_benchmark_text(all);
}

Section reports_section(const AllParts& reports) {
  Section section{"reports"};
  for (const ReportParts& report : reports) {
    const std::string tags = report.tags.empty() ? "" : "; " + tags_text(report.tags);
    section.field(report.name, fmt::format("{} on {}{}", report.created_at,
                                           device_of(report, report.benchmarks.at(0)), tags));
    if (!report.not_run.empty()) section.alert("not run", joined(report.not_run, ", "));
  }
  return section;
}

// Those of all benchmarks, each under its name.
Outcome joint_gates(const Benchmarks& benchmarks) {
  Outcome joint;
  for (const Benchmark& benchmark : benchmarks) {
    for (const Gate& gate : benchmark.outcome().gates)
      joint.gates.push_back(
          {gate.flag, gate.outcome, benchmark.name + ": " + gate.message, benchmark.name});
  }
  return joint;
}

std::string several_headline(const AllParts& reports, const Benchmarks& benchmarks) {
  Words unfinished;
  Words over;
  Words unsettled;
  for (const Benchmark& one : benchmarks) {
    if (one.outcome().status != Status::kOk) {
      unfinished.push_back(one.name);
    } else if (std::ranges::count(one.outcome().gates, GateOutcome::kFailed, &Gate::outcome) > 0) {
      over.push_back(one.name);
    } else if (!one.outcome().gate_failures.empty()) {
      unsettled.push_back(one.name);
    }
  }
  for (const ReportParts& report : reports)
    unfinished.insert(unfinished.end(), report.not_run.begin(), report.not_run.end());
  std::string text = fmt::format("{} from {}", count_text(benchmarks.size(), "benchmark"),
                                 count_text(reports.size(), "report"));
  if (!unfinished.empty()) text += "; " + list_text(unfinished) + " did not finish";
  if (!over.empty()) text += "; " + list_text(over) + " missed a gate";
  if (!unsettled.empty()) text += "; a gate is not settled in " + list_text(unsettled);
  return text + ". They were measured apart, so the table does not say which is faster.";
}

}  // namespace

std::string render(std::vector<NamedReport> reports, const RenderOptions& options) {
  AllParts parts = parts_of(std::move(reports));
  if (options.format == Format::kCsv) return several_csv(parts);
  if (options.format == Format::kJunit) return junit_text(parts);
  if (is_for_ci(options.format)) return tracker_text(parts, options.format);
  Section sources = reports_section(parts);
  Benchmarks all;
  for (ReportParts& report : parts) std::ranges::move(report.benchmarks, std::back_inserter(all));
  const Medium medium = medium_of(options.format);
  return document_text(
      count_text(parts.size(), "report"),
      {{medium == Medium::kTerminal ? "" : "verdict", {Paragraph{several_headline(parts, all)}}},
       suite_gates_section(joint_gates(all), medium),
       benchmarks_section(all, medium),
       std::move(sources)},
      options);
}

}  // namespace ort_runner
