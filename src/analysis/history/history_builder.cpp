#include "analysis/history/history_builder.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <numeric>

#include "analysis/history/figures.hpp"
#include "analysis/history/steps.hpp"
#include "result/benchmarks.hpp"

namespace ort_runner {
namespace {

using Entries = std::vector<HistoryBuilder::Entry>;

// Smaller changes in memory are the allocator's.
constexpr double kLeastMemoryStep = 1 << 19;
constexpr std::size_t kRunsForGauges = 10;

// Puts the oldest first, and returns the new place of each. Reports of one second are numbered.
std::vector<std::size_t> sort_reports(std::vector<HistoryReport>& reports) {
  std::vector<std::size_t> order(reports.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto stem = [](std::string_view path) { return path.substr(0, path.rfind('.')); };
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    if (reports[a].created_at != reports[b].created_at)
      return reports[a].created_at < reports[b].created_at;
    return is_naturally_before(stem(reports[a].path), stem(reports[b].path));
  });
  std::vector<std::size_t> places(reports.size());
  std::vector<HistoryReport> sorted;
  for (const std::size_t old : order) {
    places[old] = sorted.size();
    sorted.push_back(std::move(reports[old]));
  }
  reports = std::move(sorted);
  return places;
}

// A copy of a report is no further run.
void drop_copies(Entries& entries, const std::vector<HistoryReport>& reports) {
  std::set<std::pair<std::string_view, std::vector<double>>> seen;
  std::erase_if(entries, [&](const HistoryBuilder::Entry& entry) {
    std::vector<double> values;
    for (const Quantity& one : entry.run.figures.quantities) values.push_back(one.value);
    return !seen.emplace(reports[entry.run.report].created_at, std::move(values)).second;
  });
}

Words configuration_of(const HistoryBuilder::Entry& entry) {
  Words parts{entry.model};
  for (const auto& [key, value] : *entry.facts) {
    if (key.first == Area::kSetting && key.second != "--repeat")
      parts.push_back(key.second + " " + value);
  }
  return parts;
}

// Configurations that take turns under one name are separate benchmarks, and no changes of one.
// Each goes by what sets it apart.
std::map<std::string, Entries> by_configuration(Entries entries) {
  std::vector<Words> all;
  std::set<Words> distinct;
  std::size_t returns = 0;
  for (const auto& entry : entries) {
    Words own = configuration_of(entry);
    if (!distinct.insert(own).second && own != all.back()) ++returns;
    all.push_back(std::move(own));
  }
  std::map<std::string, Entries> groups;
  if (returns < std::max<std::size_t>(2, entries.size() / 10)) {
    groups[""] = std::move(entries);
    return groups;
  }
  std::map<std::string, std::size_t> uses;
  for (const Words& one : distinct) {
    for (const std::string& part : one) ++uses[part];
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    std::erase_if(all[i], [&](const std::string& part) { return uses[part] == distinct.size(); });
    groups[all[i].empty() ? "" : fmt::format(" ({})", fmt::join(all[i], " "))].push_back(
        std::move(entries[i]));
  }
  return groups;
}

// `having` are the places of the runs that have the metric, which the steps count.
std::vector<OtherChange> changes_around(const Entries& entries,
                                        const std::vector<std::size_t>& having, std::size_t at) {
  std::vector<OtherChange> changes;
  const auto between = [&](std::size_t from, std::size_t to) {
    return changes_between(*entries[having[from]].facts, *entries[having[to]].facts);
  };
  // What was undone at once explains nothing that lasted.
  for (OtherChange& lasting : between(at - 2, at + 1)) {
    for (const auto& [from, offset] : {std::pair(at - 1, 0), {at - 2, -1}, {at, 1}}) {
      const std::vector<OtherChange> here = between(from, from + 1);
      const auto same = std::ranges::find_if(here, [&](const OtherChange& one) {
        return one.area == lasting.area && one.name == lasting.name;
      });
      if (same == here.end()) continue;
      lasting = *same;
      lasting.offset = offset;
      break;
    }
    changes.push_back(std::move(lasting));
  }
  return changes;
}

void add_lasting_changes(const Entries& entries, Metric metric, double min_change,
                         HistoryLine& line) {
  std::vector<std::size_t> having;
  std::vector<double> values;
  std::vector<Gauges> gauges;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Quantity* quantity = entries[i].run.figures.find(metric);
    if (quantity == nullptr) continue;
    having.push_back(i);
    values.push_back(quantity->fastest.value_or(quantity->value));
    gauges.push_back(entries[i].gauges);
  }
  line.is_judged = line.is_judged || values.size() >= 2 * kFewestAtALevel;
  const Unit unit = traits_of(metric).unit;
  const std::vector<LevelStep> steps = find_steps(
      values, {unit == Unit::kShare ? 0 : min_change, unit == Unit::kBytes ? kLeastMemoryStep : 0});
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto [at, before, after] = steps[i];
    LastingChange change{metric, having[at], having[at - 1],
                         before, after,      changes_around(entries, having, at)};
    if (unit == Unit::kMilliseconds) {
      const std::size_t earlier = std::min(at - (i > 0 ? steps[i - 1].at : 0), kRunsForGauges);
      const std::size_t later =
          std::min((i + 1 < steps.size() ? steps[i + 1].at : values.size()) - at, kRunsForGauges);
      const std::span<const Gauges> all = gauges;
      for (OtherChange& one :
           changes_between(all.subspan(at - earlier, earlier), all.subspan(at, later)))
        change.also_changed.push_back(std::move(one));
    }
    line.changes.push_back(std::move(change));
  }
}

HistoryLine line_of(std::string benchmark, std::string device, Entries entries, double min_change) {
  HistoryLine line{std::move(benchmark), std::move(device)};
  for (std::size_t metric = 0; metric < kMetrics.size(); ++metric) {
    if (kMetrics.at(metric).has_steps)
      add_lasting_changes(entries, static_cast<Metric>(metric), min_change, line);
  }
  std::ranges::stable_sort(line.changes, {}, &LastingChange::run);
  const Facts* last = nullptr;
  line.runs.reserve(entries.size());
  for (auto& entry : entries) {
    if (last != nullptr) entry.run.changed = changes_between(*last, *entry.facts);
    if (entry.run.figures.status == Status::kOk) last = entry.facts;
    line.runs.push_back(std::move(entry.run));
  }
  return line;
}

}  // namespace

std::string device_name(const SystemResult& system, const KeyValues& tags) {
  if (const auto tag = tags.find("device"); tag != tags.end()) return tag->second;
  const std::string processor = system.cpu.value_or(system.architecture);
  return (system.device ? *system.device + ", " + processor : processor) +
         (system.emulated ? " (emulated)" : "");
}

void HistoryBuilder::add(std::string path, Result result) {
  HistoryReport report{std::move(path), result.created_at, result.tags};
  std::vector<std::pair<std::pair<std::string, std::string>, Entry>> found;
  for (const Benchmark& benchmark : benchmarks_of(std::move(result))) {
    const Run* known = nullptr;
    const Facts* facts = nullptr;
    for (auto& [name, figures, run] : figures_of(benchmark)) {
      if (std::exchange(known, run) != run) facts = &*facts_.insert(facts_of(*run)).first;
      const std::filesystem::path model = with_slashes(run->model.file.path);
      found.push_back({{std::move(name), device_name(run->system, report.tags)},
                       {{reports_.size(), std::move(figures)},
                        facts,
                        gauges_of(*run),
                        (model.parent_path().filename() / model.filename()).generic_string()}});
    }
  }
  for (auto& [key, entry] : found) lines_[key].push_back(std::move(entry));
  reports_.push_back(std::move(report));
}

History HistoryBuilder::finish(double min_change) && {
  const std::vector<std::size_t> places = sort_reports(reports_);
  History history{min_change};
  for (auto& [key, entries] : lines_) {
    for (Entry& entry : entries) entry.run.report = places[entry.run.report];
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.run.report; });
    drop_copies(entries, reports_);
    for (auto& [suffix, own] : by_configuration(std::move(entries)))
      history.lines.push_back(line_of(key.first + suffix, key.second, std::move(own), min_change));
  }
  std::ranges::stable_sort(history.lines, is_naturally_before, &HistoryLine::benchmark);
  history.reports = std::move(reports_);
  return history;
}

}  // namespace ort_runner
