#include "analysis/comparing/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/comparing/run_facts.hpp"
#include "analysis/comparing/shape_ratios.hpp"

namespace ort_runner {
namespace {

using Settings = std::map<std::string, SettingValue>;

// The labels of the cases that ran and whose config passes the test; empty if there are none.
template <class Test>
std::string labels_where(const Cases& cases, const Test& test) {
  Words labels;
  for (const ComparedCase& one : cases) {
    if (!one.has_failed() && test(one.run.config)) labels.push_back(fmt::format("'{}'", one.label));
  }
  return labels.empty() ? "" : list_text(labels);
}

void add_thread_causes(const Cases& cases, std::vector<Warning>& causes) {
  const auto has_intra = [](const Config& c) { return c.asked.session.threads > 1; };
  const auto has_inter = [](const Config& c) { return c.asked.session.inter_op_threads > 1; };
  const std::string intra =
      labels_where(cases, [&](const Config& c) { return has_intra(c) && !has_inter(c); });
  const std::string inter =
      labels_where(cases, [&](const Config& c) { return has_inter(c) && !has_intra(c); });
  if (!intra.empty() && !inter.empty()) {
    causes.push_back(
        {"intra_against_inter",
         fmt::format(
             "{} sets intra-op threads and {} sets inter-op threads, which are not the same thing. "
             "Intra-op threads split one operator; inter-op threads run several, and exist only "
             "with --execution-mode parallel.",
             intra, inter)});
  }
  const auto lacks_threads = [](const Config& c) {
    return !engine_named(c.asked.runtime.engine).has_threads;
  };
  const std::string threaded = labels_where(cases, [&](const Config& c) {
    return !lacks_threads(c) && (has_intra(c) || c.effective.session_threads > 1);
  });
  const auto single = std::ranges::find_if(
      cases, [&](const auto& one) { return !one.has_failed() && lacks_threads(one.run.config); });
  if (!threaded.empty() && single != cases.end()) {
    causes.push_back(
        {"tract_one_thread",
         fmt::format(
             "{} runs on one thread, and {} on more. Add --threads 1 to compare like with like.",
             single->run.config.asked.runtime.engine, threaded)});
  }
}

void add_runtime_causes(const Cases& cases, std::vector<Warning>& causes) {
  std::set<std::string> levels;
  std::set<std::string> versions;
  for (const ComparedCase& one : cases) {
    const Case& asked = one.run.config.asked;
    if (one.has_failed() || !engine_named(asked.runtime.engine).has_session_settings) continue;
    levels.insert(asked.session.graph_optimization_level.value_or("all"));
    if (one.run.system.runtime) versions.insert(one.run.system.runtime->version);
  }
  if (levels.size() > 1) {
    causes.push_back({"optimization_level_differs",
                      fmt::format("The graph optimisation levels differ ({}), so the "
                                  "cases may not run the same kernels.",
                                  list_text({levels.begin(), levels.end()}))});
  }
  if (versions.size() > 1) {
    causes.push_back(
        {"runtime_version_differs", fmt::format("The ONNX Runtime versions differ ({}).",
                                                list_text({versions.begin(), versions.end()}))});
  }
  const std::string cold =
      labels_where(cases, [](const Config& c) { return c.asked.schedule.warmup == 0; });
  if (!cold.empty()) {
    causes.push_back({"cold_first_run",
                      fmt::format("There is no warm-up in {}, so a cold first run is among the "
                                  "samples. Set --warmup 3.",
                                  cold)});
  }
}

// The exponent of the power law that fits best; empty if a figure is missing or 0.
std::optional<double> growth_exponent(const Shape& sizes, const auto& figures) {
  double x_sum = 0;
  double y_sum = 0;
  double xx_sum = 0;
  double xy_sum = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const auto figure = static_cast<double>(figures[i].value_or(0));
    if (figure <= 0 || sizes[i] <= 0) return std::nullopt;
    const double x = std::log(static_cast<double>(sizes[i]));
    const double y = std::log(figure);
    x_sum += x;
    y_sum += y;
    xx_sum += x * x;
    xy_sum += x * y;
  }
  const auto count = static_cast<double>(sizes.size());
  return ((count * xy_sum) - (x_sum * y_sum)) / ((count * xx_sum) - (x_sum * x_sum));
}

// The settings that give the inputs a size. A shape counts as its number of elements.
AxisSizes sizes_set_by(const InputSettings& inputs) {
  AxisSizes sizes{{"default_dim", inputs.default_dim}};
  for (const auto& [name, size] : inputs.dims) sizes["dims:" + name] = size;
  for (const auto& [name, shape] : inputs.shapes) {
    if (const auto count = element_count(shape))
      sizes["shapes:" + name] = static_cast<std::int64_t>(*count);
  }
  return sizes;
}

Sweep sweep_of(const std::string& setting,
               const std::map<std::int64_t, const ComparedCase*>& by_size) {
  const std::string name = setting.substr(setting.find(':') + 1);
  Sweep sweep{setting.starts_with("shapes:") ? "the elements of " + name : name};
  for (const auto& [size, one] : by_size) {
    sweep.labels.push_back(one->label);
    sweep.sizes.push_back(size);
    sweep.p50_ms.push_back(one->p50_ms);
    sweep.peak_bytes.push_back(one->run.memory.working_set.highest_peak());
  }
  sweep.time_exponent = growth_exponent(sweep.sizes, sweep.p50_ms);
  // Below this, the readings are mostly the allocator's noise.
  constexpr std::uint64_t kLeastTellingBytes = 1 << 20;
  if (sweep.peak_bytes.back() >= kLeastTellingBytes)
    sweep.memory_exponent = growth_exponent(sweep.sizes, sweep.peak_bytes);
  return sweep;
}

std::vector<OperatorChange> operator_changes(const ProfileResult& before,
                                             const ProfileResult& after) {
  std::map<std::string, std::array<double, 2>> times;
  for (const OperatorResult& one : before.operators) times[one.op][0] = one.time_ms;
  for (const OperatorResult& one : after.operators) times[one.op][1] = one.time_ms;
  std::vector<OperatorChange> changes;
  changes.reserve(times.size());
  for (const auto& [op, ms] : times) changes.push_back({op, ms[0], ms[1], ms[1] - ms[0]});
  std::ranges::stable_sort(changes, std::greater(),
                           [](const auto& change) { return std::abs(change.difference_ms); });
  return changes;
}

}  // namespace

std::vector<Difference> differing_settings(const Cases& cases) {
  std::vector<RunFacts> facts;
  facts.reserve(cases.size());
  for (const ComparedCase& one : cases) facts.push_back(facts_of(one.run, Wording::kComparison));
  // A case that failed may not have got far enough to record more than its settings.
  const auto ran = std::ranges::find(cases, false, &ComparedCase::has_failed);
  const RunFacts& first = facts.at(ran == cases.end() ? 0 : ran - cases.begin());
  std::map<std::string, Area> changed;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (const OtherChange& change : changes_between(first, facts[i])) {
      if (change.area == Area::kSetting || !cases[i].has_failed())
        changed[change.name] = change.area;
    }
  }
  // Another file with another graph needs no hashes to set it apart.
  if (changed.contains("model") && changed.erase("model_hash") > 0)
    changed.erase("external_data_hash");
  // The rule for open axes matters only through the shapes, and older releases had another default.
  if (std::ranges::all_of(cases, [&](const ComparedCase& one) {
        return !one.has_failed() && have_same_shapes(cases.front().run, one.run);
      }))
    changed.erase("sizes");
  std::vector<Difference> differences;
  for (const auto& [name, area] : changed) {
    Difference& difference = differences.emplace_back(Difference{name});
    for (const RunFacts& own : facts) {
      const auto fact = own.find({area, name});
      difference.values.push_back(fact != own.end() ? SettingValue{fact->second} : SettingValue());
    }
  }
  return differences;
}

std::vector<Warning> likely_causes(const Cases& cases) {
  std::vector<Warning> causes;
  add_thread_causes(cases, causes);
  add_runtime_causes(cases, causes);
  return causes;
}

std::vector<OperatorDifferences> operator_differences(const Cases& cases) {
  std::vector<OperatorDifferences> all;
  const Run& baseline = cases.front().run;
  for (const ComparedCase& rival : std::span(cases).subspan(1)) {
    if (!baseline.profile || !rival.run.profile) continue;
    all.push_back({rival.label, operator_changes(*baseline.profile, *rival.run.profile)});
    for (const auto& [part, path, profile] : rival.run.part_profiles) {
      const auto theirs = std::ranges::find(baseline.part_profiles, part, &PartProfile::part);
      if (theirs != baseline.part_profiles.end())
        all.push_back({rival.label, operator_changes(theirs->profile, profile), part});
    }
  }
  return all;
}

std::vector<Sweep> size_sweeps(const Cases& cases) {
  // The cases by size, for each swept setting and each combination of the other settings.
  std::map<std::pair<std::string, Settings>, std::map<std::int64_t, const ComparedCase*>> groups;
  for (const ComparedCase& one : cases) {
    if (one.has_failed()) continue;
    for (const auto& [setting, size] : sizes_set_by(one.run.config.asked.inputs)) {
      Settings others = speed_settings(one.run.config.asked);
      others["model"] = setting_value(one.run.model.file.path);
      others.erase(setting);
      groups[{setting, std::move(others)}][size] = &one;
    }
  }
  std::vector<Sweep> sweeps;
  for (const auto& [key, by_size] : groups) {
    // A misspelt axis changes no input.
    if (have_same_shapes(by_size.begin()->second->run, by_size.rbegin()->second->run)) continue;
    sweeps.push_back(sweep_of(key.first, by_size));
  }
  return sweeps;
}

}  // namespace ort_runner
