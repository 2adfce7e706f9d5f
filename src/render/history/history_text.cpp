#include "render/history/history_text.hpp"

#include <set>

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/history/steps.hpp"
#include "analysis/statistics/quantiles.hpp"
#include "render/units.hpp"
#include "result/json/result_json.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostNamedFiles = 10;

struct PlacedChange {
  const HistoryLine* line;
  const LastingChange* change;

  std::size_t report() const { return line->runs.at(change->run).report; }
};

std::vector<PlacedChange> newest_first(const History& history) {
  std::vector<PlacedChange> all;
  for (const HistoryLine& line : history.lines) {
    for (const LastingChange& change : line.changes) all.push_back({&line, &change});
  }
  std::ranges::stable_sort(all, std::greater(), &PlacedChange::report);
  return all;
}

std::size_t count_of(const History& history, std::string HistoryLine::* name) {
  std::set<std::string_view> names;
  for (const HistoryLine& line : history.lines) names.insert(line.*name);
  return names.size();
}

std::string causes_clause(const LastingChange& change) {
  constexpr std::array kAreas{"the model", "the inputs", "the runtime", "a setting", "the machine"};
  Words areas;
  for (const OtherChange& one : change.also_changed) {
    const char* area = kAreas.at(static_cast<std::size_t>(one.area));
    if (std::ranges::count(areas, area) == 0) areas.emplace_back(area);
  }
  return areas.empty() ? "nothing else on record changed" : joined(areas, " and ") + " changed";
}

std::string change_text(const LastingChange& change) {
  return fmt::format("{} {}{}{}", traits_of(change.metric).title, step_text(change),
                     change.is_of_fastest ? " (fastest process)" : "",
                     change.is_gradual ? ", gradually," : "");
}

// Of the last run or two, which are too few for a mark.
std::optional<std::string> fresh_rise(const HistoryLine& line) {
  constexpr std::size_t kRunsBefore = 10;
  constexpr double kClearRise = 1.2;
  Times times;
  for (const HistoryRun& run : line.runs) {
    if (const MetricValue* p50 = run.figures.find(Metric::kP50);
        p50 != nullptr && !run.is_time_left_out)
      times.push_back(p50->fastest.value_or(p50->value));
  }
  if (line.runs.back().is_time_left_out) return std::nullopt;
  for (std::size_t runs = kFewestAtALevel - 1; runs > 0; --runs) {
    if (times.size() < runs + kFewestAtALevel) continue;
    const auto fresh = std::span<const double>(times).last(runs);
    const auto all_before = std::span<const double>(times).first(times.size() - runs);
    const auto before = all_before.last(std::min(all_before.size(), kRunsBefore));
    if (std::ranges::min(fresh) <= kClearRise * std::ranges::max(before)) continue;
    return fmt::format("the last {} {:.0f}% slower", runs == 1 ? "run is" : "two runs are",
                       ((median(fresh) / median(before)) - 1) * 100);
  }
  return std::nullopt;
}

std::string busy_runs_text(const History& history) {
  std::size_t left_out = 0;
  Words always_busy;
  for (const HistoryLine& line : history.lines) {
    for (const HistoryRun& run : line.runs) left_out += run.is_time_left_out ? 1 : 0;
    const auto rests_on_load = [&](const LastingChange& change) {
      return traits_of(change.metric).unit == Unit::kMilliseconds &&
             line.runs.at(change.run).was_busy;
    };
    if (std::ranges::any_of(line.changes, rests_on_load)) always_busy.push_back(line.benchmark);
  }
  std::string text;
  if (left_out > 0)
    text = fmt::format(" The times of {} on a busy machine do not count.",
                       count_text(left_out, "run"));
  if (!always_busy.empty()) {
    text += fmt::format(
        " Every run of {} was on a busy machine, so a change in time may be the load's.",
        list_text(always_busy));
  }
  return text;
}

std::string history_headline(const History& history, const std::vector<PlacedChange>& changes) {
  const std::size_t devices = count_of(history, &HistoryLine::device);
  const std::string scope =
      fmt::format("{} of {}{}", count_text(history.reports.size(), "report"),
                  count_text(count_of(history, &HistoryLine::benchmark), "benchmark"),
                  devices > 1 ? " on " + count_text(devices, "device") : "");
  const auto unjudged =
      static_cast<std::size_t>(std::ranges::count(history.lines, false, &HistoryLine::is_judged));
  if (unjudged == history.lines.size()) {
    return fmt::format(
        "In {}, there are too few runs to show a lasting change. That takes {} finished runs of "
        "one benchmark.",
        scope, 2 * kFewestAtALevel);
  }
  std::string text = fmt::format("In {}, no lasting change was found.", scope);
  if (!changes.empty()) {
    const auto [line, change] = changes.front();
    text = fmt::format(
        "In {}, {} {} in {} {} {}, where {}.", scope,
        changes.size() == 1
            ? "there is one lasting change:"
            : fmt::format("there are {} lasting changes. The latest is", changes.size()),
        change_text(*change), line->benchmark, change->is_gradual ? "by" : "on",
        history.reports.at(changes.front().report()).created_at.substr(0, 10),
        causes_clause(*change));
  }
  Words rises;
  for (const HistoryLine& line : history.lines) {
    if (const auto rise = fresh_rise(line)) rises.push_back(*rise + " in " + line.benchmark);
  }
  if (!rises.empty()) text += fmt::format(" Too new to call lasting: {}.", list_text(rises));
  if (unjudged > 0)
    text += fmt::format(" Too few runs to tell in {}.", count_text(unjudged, "line"));
  const auto failing = std::ranges::count_if(history.lines, [](const HistoryLine& line) {
    return line.runs.back().figures.status != Status::kOk;
  });
  if (failing > 0) {
    text += fmt::format(" The latest run did not finish in {}.",
                        count_text(static_cast<std::size_t>(failing), "line"));
  }
  return text;
}

// Only the tags that differ, which are those that place the change.
std::string tag_changes_text(const KeyValues& before, const KeyValues& after) {
  Words parts;
  for (const auto& [key, value] : after) {
    const auto old = before.find(key);
    if (old == before.end()) {
      parts.push_back(fmt::format("{} {}", key, value));
    } else if (old->second != value) {
      parts.push_back(fmt::format("{} {} to {}", key, old->second, value));
    }
  }
  return joined(parts, "; ");
}

Section change_section(const History& history, PlacedChange placed, bool names_device) {
  const auto [line, change] = placed;
  const HistoryRun& run = line->runs.at(change->run);
  const HistoryReport& report = history.reports.at(run.report);
  const HistoryReport& previous = history.reports.at(line->runs.at(change->previous_run).report);
  Section section{
      fmt::format("{} in {}", change->is_worse() ? "worse" : "better", line->benchmark)};
  section.field(std::string(traits_of(change->metric).title),
                fmt::format("{}, from {} to {}{}", step_text(*change),
                            quantity_text(change->metric, change->before),
                            quantity_text(change->metric, change->after),
                            change->is_of_fastest ? " in the fastest process" : ""),
                change->is_worse() ? Field::Style::kAlert : Field::Style::kPlain);
  if (names_device) section.field("on", line->device);
  if (change->is_gradual) {
    section.field("gradually",
                  fmt::format("over the runs {} to {} of {}, from {}", change->previous_run + 1,
                              change->run + 1, line->runs.size(), date_text(previous)));
  } else {
    section.field("since", fmt::format("{}, run {} of {}", date_text(report), change->run + 1,
                                       line->runs.size()));
  }
  if (const std::string tags = tag_changes_text(previous.tags, report.tags); !tags.empty())
    section.field("tags", tags);
  for (const OtherChange& other : change->also_changed)
    section.field("also changed", other_changes_text({other}));
  if (change->also_changed.empty())
    section.field("also changed", "nothing that the reports record");
  section.field("report", report.path, Field::Style::kVerbatim);
  return section;
}

Words line_notes(const HistoryLine& line) {
  Words notes = line.runs.back().figures.doubts;
  if (!line.is_judged) notes.emplace_back("too few runs to tell");
  std::size_t unfinished = 0;
  std::set<std::string> settings;
  for (const HistoryRun& run : line.runs) {
    unfinished += run.figures.status != Status::kOk ? 1 : 0;
    for (const OtherChange& change : run.changed) {
      if (change.area == Area::kSetting) settings.insert(change.name);
      if (change.area <= Area::kInputs && line.changes.empty())
        settings.insert(name_of(change.area));
    }
  }
  if (const MetricValue* score = line.runs.back().figures.find(Metric::kScore))
    notes.push_back(share_text(score->value) + " right");
  if (unfinished > 0) notes.push_back(count_text(unfinished, "run") + " did not finish");
  if (!settings.empty())
    notes.push_back(list_text({settings.begin(), settings.end()}) + " not the same throughout");
  return notes;
}

// A table for each device.
Document overview_sections(const History& history) {
  std::map<std::string, Table> tables;
  for (const HistoryLine& line : history.lines) {
    const auto text = [](const HistoryRun& run, Metric metric) {
      const MetricValue* quantity = run.figures.find(metric);
      return quantity != nullptr ? quantity_text(metric, quantity->value) : "";
    };
    const auto first = std::ranges::find_if(
        line.runs, [](const HistoryRun& run) { return run.figures.find(Metric::kP50) != nullptr; });
    Table& table = tables[line.device];
    if (table.rows.empty())
      table = {{{"", "runs", "first p50", "last p50", "memory", "changes"}}, 1, 1, {""}};
    table.rows.push_back({line.benchmark, std::to_string(line.runs.size()),
                          first != line.runs.end() ? text(*first, Metric::kP50) : "",
                          text(line.runs.back(), Metric::kP50),
                          text(line.runs.back(), Metric::kMemory),
                          line.is_judged ? std::to_string(line.changes.size()) : "-"});
    table.remarks.push_back(joined(line_notes(line), "; "));
  }
  Document sections;
  for (auto& [device, table] : tables) sections.push_back({"on " + device, {std::move(table)}});
  return sections;
}

Section sources_section(const History& history, Medium medium) {
  Section section{"reports"};
  section.field("from", date_text(history.reports.front()) + " to " +
                            date_text(history.reports.back()) + " UTC");
  const auto& skipped = history.skipped;
  // A terminal has their names on stderr.
  const std::size_t named =
      medium == Medium::kTerminal ? 0 : std::min(skipped.size(), kMostNamedFiles);
  for (const SkippedFile& file : first_of(skipped, named)) section.alert("skipped", file.reason);
  if (skipped.size() > named)
    section.alert("skipped", count_text(skipped.size() - named, named > 0 ? "more file" : "file"));
  return section;
}

}  // namespace

std::string quantity_text(Metric metric, double value) {
  const Unit unit = traits_of(metric).unit;
  if (unit == Unit::kBytes) return fmt::format("{:.1f} MiB", value / (1 << 20));
  if (unit == Unit::kShare) return share_text(value);
  return unit == Unit::kFactor ? fmt::format("{:.3g}", value) : time_text(value);
}

std::string step_text(const LastingChange& change) {
  if (traits_of(change.metric).unit == Unit::kShare)
    return fmt::format("{:+.3g} points", (change.after - change.before) * 100);
  const bool is_from_next_to_nothing =
      change.metric == Metric::kMemory && change.before * 10 < change.after;
  if (change.before <= 0 || is_from_next_to_nothing)
    return "+" + quantity_text(change.metric, change.after - change.before);
  const double percent = ((change.after / change.before) - 1) * 100;
  return fmt::format("{:+.{}f}%", percent, std::abs(percent) < 3 ? 1 : 0);
}

std::string other_changes_text(const std::vector<OtherChange>& changes) {
  Words parts;
  for (const auto& [area, name, before, after, offset] : changes) {
    const std::string when = fmt::format(", {} {}", std::abs(offset) == 1 ? "a run" : "two runs",
                                         offset < 0 ? "earlier" : "later");
    parts.push_back(fmt::format("{}: {} {} to {}{}", name_of(area), name, before, after,
                                offset != 0 ? when : ""));
  }
  return joined(parts, "; ");
}

std::string date_text(const HistoryReport& report) {
  std::string text = report.created_at.substr(0, 16);
  std::ranges::replace(text, 'T', ' ');
  return text;
}

std::string render(const History& history, const RenderOptions& options) {
  if (options.format == Format::kJson) return json_text(history);
  if (options.format == Format::kCsv) return history_csv(history);
  const Medium medium = medium_of(options.format);
  const std::vector<PlacedChange> changes = newest_first(history);
  Document document = overview_sections(history);
  const bool has_devices = document.size() > 1;
  document.insert(document.begin(),
                  {medium == Medium::kTerminal ? "" : "verdict",
                   {Paragraph{history_headline(history, changes) + busy_runs_text(history)}}});
  for (const PlacedChange& change : changes)
    document.push_back(change_section(history, change, has_devices));
  for (auto first = history.lines.begin();
       medium == Medium::kPage && first != history.lines.end();) {
    const auto end = std::find_if(first, history.lines.end(), [&](const HistoryLine& line) {
      return line.benchmark != first->benchmark;
    });
    document.push_back(benchmark_over_time(history, {std::exchange(first, end), end}));
  }
  document.push_back(sources_section(history, medium));
  return document_text("history", document, options);
}

}  // namespace ort_runner
