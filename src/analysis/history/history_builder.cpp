#include "analysis/history/history_builder.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <numeric>

#include "analysis/comparing/busy_runs.hpp"
#include "analysis/comparing/memory_change.hpp"
#include "analysis/history/figures.hpp"
#include "analysis/history/model_groups.hpp"
#include "analysis/history/steps.hpp"
#include "result/benchmarks.hpp"

namespace ort_runner {
namespace {

using Entries = std::vector<HistoryBuilder::Entry>;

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

// A copy of a report is no further run. Failed runs have no figures, so their tags count too.
void drop_copies(Entries& entries, const std::vector<HistoryReport>& reports) {
  std::set<std::tuple<std::string_view, std::vector<double>, KeyValues>> seen;
  std::erase_if(entries, [&](const HistoryBuilder::Entry& entry) {
    std::vector<double> values{entry.load_ms.value_or(0)};
    for (const MetricValue& one : entry.run.figures.quantities) values.push_back(one.value);
    const HistoryReport& report = reports[entry.run.report];
    const bool has_figures = !entry.run.figures.quantities.empty();
    return !seen.emplace(report.created_at, std::move(values),
                         has_figures ? KeyValues() : report.tags)
                .second;
  });
}

Words settings_in(const HistoryBuilder::Entry& entry) {
  Words parts;
  for (const auto& [key, value] : *entry.facts) {
    if (key.first == Area::kSetting && key.second != "--repeat")
      parts.push_back(key.second + " " + value);
  }
  return parts;
}

std::string fact_in(const HistoryBuilder::Entry& entry, Area area, const char* name) {
  const auto found = entry.facts->find({area, name});
  return found != entry.facts->end() ? found->second : "";
}

// Configurations that take turns under one name are separate benchmarks, and no changes of one.
// Each is named after what sets it apart.
std::map<std::string, Entries> split_by_turns(Entries entries, const auto& configuration_of) {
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

// Two models may share their graph's file and differ in their files of weights.
std::string hashes_in(const HistoryBuilder::Entry& entry) {
  std::string hashes;
  for (const auto& [key, value] : *entry.facts) {
    if (key.first == Area::kModel && !contains(key.second, "the reference")) hashes += value;
  }
  return hashes;
}

// Files of one name may be different models. A name from a suite says that they are one.
std::map<std::string, Entries> by_folder(Entries entries) {
  using Entry = HistoryBuilder::Entry;
  std::vector<ModelSighting> sightings;
  sightings.reserve(entries.size());
  for (const Entry& entry : entries) sightings.push_back({entry.model, hashes_in(entry)});
  const Words labels = model_labels(sightings);
  const bool is_named = std::ranges::any_of(entries, &Entry::has_own_name);
  std::map<std::string, Entries> groups;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    entries[i].model = labels[i];
    const std::string suffix = is_named || labels[i].empty() ? "" : fmt::format(" ({})", labels[i]);
    groups[suffix].push_back(std::move(entries[i]));
  }
  return groups;
}

// Splits by settings, then shapes, folder and hash. Any of them may also just change over time.
std::map<std::string, Entries> by_configuration(Entries entries) {
  using Entry = HistoryBuilder::Entry;
  std::set<std::string> hashes;
  for (const Entry& entry : entries) hashes.insert(fact_in(entry, Area::kModel, "hash"));
  // Many hashes are the versions of one model, and its line is there to show their changes.
  const bool has_few_models = hashes.size() * kFewestAtALevel <= entries.size();
  std::map<std::string, Entries> groups = by_folder(std::move(entries));
  const auto split = [&](const std::function<Words(const Entry&)>& configuration_of) {
    for (auto& [name, group] : std::exchange(groups, {})) {
      for (auto& [suffix, own] : split_by_turns(std::move(group), configuration_of))
        groups[name + suffix] = std::move(own);
    }
  };
  split(settings_in);
  split([](const Entry& entry) { return Words{fact_in(entry, Area::kInputs, "shapes")}; });
  split([](const Entry& entry) { return Words{entry.model}; });
  if (has_few_models)
    split([](const Entry& entry) { return Words{"hash " + fact_in(entry, Area::kModel, "hash")}; });
  return groups;
}

// One metric in the runs that have it.
struct MetricSeries {
  MetricSeries(const Entries& entries, Metric metric) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const MetricValue* own = entries[i].run.figures.find(metric);
      const bool is_time = traits_of(metric).unit == Unit::kMilliseconds;
      if (own == nullptr || (is_time && entries[i].run.is_time_left_out)) continue;
      places.push_back(i);
      values.push_back(own->value);
      judged.push_back(own->fastest.value_or(own->value));
      facts.push_back(entries[i].facts);
      gauges.push_back(entries[i].gauges);
    }
  }

  std::vector<OtherChange> between(std::size_t from, std::size_t to) const {
    return changes_between(*facts.at(from), *facts.at(to));
  }

  std::vector<std::size_t> places;
  std::vector<double> values;
  std::vector<double> judged;
  std::vector<const RunFacts*> facts;
  std::vector<Gauges> gauges;
};

std::vector<OtherChange> changes_around(const MetricSeries& series, std::size_t at,
                                        std::size_t reach) {
  // What was undone at once explains nothing that lasted.
  std::vector<OtherChange> changes = series.between(at - 1 - reach, at + reach);
  for (OtherChange& lasting : changes) {
    for (const std::size_t to : {at, at - 1, at + 1, at - 2, at + 2}) {
      const std::vector<OtherChange> here = series.between(to - 1, to);
      const auto same = std::ranges::find_if(here, [&](const OtherChange& one) {
        return one.area == lasting.area && one.name == lasting.name;
      });
      if (same == here.end()) continue;
      lasting = *same;
      lasting.offset = static_cast<std::int64_t>(to) - static_cast<std::int64_t>(at);
      break;
    }
  }
  return changes;
}

std::vector<OtherChange> causes_of(const LevelStep& step, const MetricSeries& series) {
  if (step.from + 1 < step.at) return series.between(step.from, step.at);
  std::vector<OtherChange> near = changes_around(series, step.at, 1);
  return near.empty() ? changes_around(series, step.at, 2) : near;
}

// A machine with two speeds can give a few runs in a row one lucky process each.
bool shows_in_whole_runs(const LevelStep& step, std::span<const double> values) {
  const auto before =
      std::ranges::minmax(values.subspan(step.at - kFewestAtALevel, kFewestAtALevel));
  const auto after = std::ranges::minmax(values.subspan(step.at, kFewestAtALevel));
  return step.after > step.before ? after.min > before.max : after.max < before.min;
}

void add_lasting_changes(const Entries& entries, Metric metric, double min_change,
                         HistoryLine& line) {
  const MetricSeries series(entries, metric);
  const std::size_t count = series.values.size();
  line.is_judged = line.is_judged || count >= 2 * kFewestAtALevel;
  const Unit unit = traits_of(metric).unit;
  const std::vector<LevelStep> steps =
      find_steps(series.judged, {unit == Unit::kShare ? 0 : min_change,
                                 unit == Unit::kBytes ? double{kLeastMemoryChange} : 0});
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const LevelStep& step = steps[i];
    LastingChange change{.metric = metric,
                         .run = series.places[step.at],
                         .previous_run = series.places[step.from],
                         .before = step.before,
                         .after = step.after,
                         .is_gradual = step.from + 1 < step.at,
                         .is_of_fastest = series.values != series.judged,
                         .also_changed = causes_of(step, series)};
    if (unit == Unit::kMilliseconds && !change.is_gradual) {
      const std::size_t earlier =
          std::min(step.at - (i > 0 ? steps[i - 1].from + 1 : 0), kRunsForGauges);
      const std::size_t later =
          std::min((i + 1 < steps.size() ? steps[i + 1].at : count) - step.at, kRunsForGauges);
      if (change.also_changed.empty() && std::min(earlier, later) < 2 * kFewestAtALevel &&
          !shows_in_whole_runs(step, series.values))
        continue;
      const std::span<const Gauges> all = series.gauges;
      for (OtherChange& one :
           changes_between(all.subspan(step.at - earlier, earlier), all.subspan(step.at, later)))
        change.also_changed.push_back(std::move(one));
    }
    line.changes.push_back(std::move(change));
  }
}

// Returns how many runs still count. A machine that is always busy keeps them all.
std::size_t leave_out_busy_times(Entries& entries) {
  const auto quiet = std::ranges::count_if(entries, [](const HistoryBuilder::Entry& entry) {
    return !entry.run.was_busy && entry.run.figures.status == Status::kOk;
  });
  if (quiet == 0) return entries.size();
  for (HistoryBuilder::Entry& entry : entries) {
    entry.run.is_time_left_out = entry.run.was_busy;
    if (entry.run.was_busy) entry.run.figures.doubts.emplace_back("a busy machine");
  }
  return static_cast<std::size_t>(quiet);
}

HistoryLine line_of(std::string benchmark, std::string device, Entries entries, double min_change) {
  HistoryLine line{std::move(benchmark), std::move(device)};
  const std::size_t counted = leave_out_busy_times(entries);
  for (std::size_t metric = 0; metric < kMetrics.size(); ++metric) {
    if (kMetrics.at(metric).has_steps)
      add_lasting_changes(entries, static_cast<Metric>(metric), min_change, line);
  }
  // Steady memory alone must not pass for a line without change.
  if (line.changes.empty() && counted < 2 * kFewestAtALevel) line.is_judged = false;
  std::ranges::stable_sort(line.changes, {}, &LastingChange::run);
  const RunFacts* last = nullptr;
  line.runs.reserve(entries.size());
  for (auto& entry : entries) {
    if (last != nullptr) entry.run.changed = changes_between(*last, *entry.facts);
    if (entry.run.figures.status == Status::kOk) last = entry.facts;
    line.runs.push_back(std::move(entry.run));
  }
  return line;
}

}  // namespace

std::string device_name(const Run& run, const KeyValues& tags) {
  if (const auto tag = tags.find("device"); tag != tags.end()) return tag->second;
  return hardware_of(run).name + (run.system.emulated ? " (emulated)" : "");
}

void HistoryBuilder::add(std::string path, Result result) {
  HistoryReport report{std::move(path), result.created_at, result.tags};
  const bool has_own_names = result.suite() != nullptr;
  std::vector<std::pair<std::pair<std::string, std::string>, Entry>> found;
  for (const Benchmark& benchmark : benchmarks_of(std::move(result))) {
    const Run* known = nullptr;
    const RunFacts* facts = nullptr;
    for (auto& [name, figures, run] : figures_of(benchmark)) {
      if (std::exchange(known, run) != run)
        facts =
            &*facts_
                  .insert(facts_of(*run, Wording::kHistory, std::get_if<Accuracy>(&benchmark.body)))
                  .first;
      found.push_back({{std::move(name), device_name(*run, report.tags)},
                       {{reports_.size(), std::move(figures), {}, was_busy(*run)},
                        facts,
                        gauges_of(*run),
                        std::filesystem::path(with_slashes(run->model.file.path))
                            .lexically_normal()
                            .generic_string(),
                        run->load_ms,
                        has_own_names}});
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
