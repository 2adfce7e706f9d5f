#include "analysis/history/circumstances.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <filesystem>

#include "analysis/statistics/quantiles.hpp"
#include "spec/settings.hpp"

namespace ort_runner {
namespace {

struct GaugeKind {
  const char* name;
  const char* unit;
  int decimals;
  double least_amount;
  double least_share;
};

constexpr std::array<GaugeKind, Gauges().size()> kGaugeKinds{{{"other load", " CPUs", 1, 0.3, 0},
                                                              {"temperature", " C", 0, 5, 0},
                                                              {"frequency", " MHz", 0, 0, 0.04},
                                                              {"throttled time", "%", 0, 2, 0}}};

std::string short_hash(const std::string& hash) { return hash.substr(hash.find(':') + 1, 8); }

std::string last_part(const std::string& path) {
  const std::filesystem::path whole = with_slashes(path);
  return (whole.has_filename() ? whole : whole.parent_path()).filename().string();
}

void add_model_facts(const ModelResult& model, RunFacts& facts) {
  if (model.file.content_hash) facts[{Area::kModel, "hash"}] = short_hash(*model.file.content_hash);
  for (const FileResult& file : model.external_data) {
    if (file.content_hash)
      facts[{Area::kModel, "hash of " + last_part(file.path)}] = short_hash(*file.content_hash);
  }
}

// Generated data follows from the model and the settings.
void add_input_facts(const Run& run, RunFacts& facts) {
  Words shapes;
  std::string hashes;
  for (const InputResult& input : run.inputs) {
    std::string shape = fmt::format("[{}]", fmt::join(input.shape, ", "));
    if (std::ranges::count(shapes, shape) == 0) shapes.push_back(std::move(shape));
    if (input.is_read()) hashes += input.content_hash.value_or("");
  }
  if (!shapes.empty()) facts[{Area::kInputs, "shapes"}] = list_text(shapes);
  if (hashes.empty()) return;
  facts[{Area::kInputs, "data"}] = fingerprint(hashes);
  facts[{Area::kInputs, "data sets"}] = std::to_string(run.input_plan.data_sets);
  hashes.clear();
  for (const DataSetResult& set : run.input_plan.sets) hashes += set.content_hash.value_or("");
  if (!hashes.empty()) facts[{Area::kInputs, "data of all sets"}] = fingerprint(hashes);
}

// A run knows only its first sample, and nothing of what it was judged by.
void add_accuracy_facts(const Accuracy& accuracy, const Run& run, RunFacts& facts) {
  const auto add = [&](Area area, const char* name, const std::optional<std::string>& hash) {
    if (hash) facts[{area, name}] = short_hash(*hash);
  };
  facts[{Area::kInputs, "samples"}] = std::to_string(accuracy.samples);
  add(Area::kInputs, "data", accuracy.data.samples_hash);
  add(Area::kInputs, "labels", accuracy.data.labels_hash);
  if (const Run& reference = accuracy.cases.at(0).run; &reference != &run)
    add(Area::kModel, "hash of the reference", reference.model.file.content_hash);
}

void add_runtime_facts(const Run& run, RunFacts& facts) {
  facts[{Area::kRuntime, "ort_runner"}] = run.system.ort_runner_version;
  if (const auto& runtime = run.system.runtime) {
    facts[{Area::kRuntime, "version"}] = runtime->name + " " + runtime->version;
    facts[{Area::kRuntime, "build"}] = fingerprint(runtime->build);
  }
  Words providers;
  for (const PlacementResult& one : run.placement) {
    providers.push_back(run.placement.size() == 1
                            ? one.provider
                            : fmt::format("{} nodes on {}", one.nodes, one.provider));
  }
  if (!providers.empty()) facts[{Area::kRuntime, "placement"}] = list_text(providers);
}

void add_setting_facts(const Run& run, RunFacts& facts) {
  for (auto& [row, values] : given_settings(run.config.asked)) {
    // The fastest of more processes is a little faster.
    if (row.effect == Effect::kNone && row.flag != "--repeat") continue;
    // Each job of a CI service may have another folder.
    for (std::string& value : values) {
      if (row.file == FileRole::kRead) value = last_part(value);
      if (const std::size_t sign = value.find('='); row.file == FileRole::kNamedRead)
        value = value.substr(0, sign + 1) + last_part(value.substr(sign + 1));
    }
    facts[{Area::kSetting, row.flag}] = list_text(values);
  }
  for (const auto& [name, value] : run.config.effective.environment)
    facts[{Area::kSetting, name}] = value;
}

void add_machine_facts(const Run& run, RunFacts& facts) {
  const auto add = [&](const char* name, const std::optional<std::string>& value) {
    if (value) facts[{Area::kMachine, name}] = *value;
  };
  const ConditionsResult& conditions = run.conditions;
  add("device", run.system.device);
  add("processor", run.system.cpu);
  add("system", run.system.os);
  add("kernel", run.system.kernel);
  add("usable CPUs", std::to_string(run.system.usable_cpus));
  add("CPU quota", conditions.cpu_quota ? fmt::format("{:g}", *conditions.cpu_quota) : "none");
  if (!conditions.clusters.empty()) add("governor", conditions.clusters.back().governor);
  if (const auto& status = conditions.battery_status; status && *status != "unknown")
    add("power", *status == "discharging" ? "battery" : "plugged in");
}

Times readings_of(std::span<const Gauges> runs, std::size_t gauge) {
  Times readings;
  for (const Gauges& run : runs) {
    if (const auto& reading = run.at(gauge)) readings.push_back(*reading);
  }
  return readings;
}

}  // namespace

RunFacts facts_of(const Benchmark& benchmark, const Run& run) {
  RunFacts facts;
  add_model_facts(run.model, facts);
  add_input_facts(run, facts);
  if (const auto* accuracy = std::get_if<Accuracy>(&benchmark.body))
    add_accuracy_facts(*accuracy, run, facts);
  add_runtime_facts(run, facts);
  add_setting_facts(run, facts);
  add_machine_facts(run, facts);
  return facts;
}

std::vector<OtherChange> changes_between(const RunFacts& before, const RunFacts& after) {
  std::vector<OtherChange> changes;
  if (&before == &after) return changes;
  RunFacts both = before;
  both.insert(after.begin(), after.end());
  bool has_new_version = false;
  for (const auto& [key, either] : both) {
    const auto& [area, name] = key;
    if (area != Area::kSetting && !(before.contains(key) && after.contains(key))) continue;
    OtherChange change{area, name, before.contains(key) ? before.at(key) : "default",
                       after.contains(key) ? after.at(key) : "default"};
    if (change.before == change.after) continue;
    has_new_version = has_new_version || (area == Area::kRuntime && name == "version");
    changes.push_back(std::move(change));
  }
  std::erase_if(changes, [&](const OtherChange& change) {
    return has_new_version && change.area == Area::kRuntime && change.name == "build";
  });
  return changes;
}

Gauges gauges_of(const Run& run) {
  const ConditionsResult& conditions = run.conditions;
  Gauges gauges{conditions.other_load_cpus.get()};
  if (conditions.temperature_celsius) gauges[1] = conditions.temperature_celsius->most;
  for (const ClusterResult& cluster : conditions.clusters) {
    if (const auto& mhz = cluster.frequency_mhz)
      gauges[2] = std::max(gauges[2].value_or(0), mhz->last);
  }
  double total_ms = 0;
  for (const ProcessResult& process : run.processes) total_ms += process.duration_ms;
  if (conditions.throttled_ms && total_ms > 0)
    gauges[3] = 100 * *conditions.throttled_ms / total_ms;
  return gauges;
}

std::vector<OtherChange> changes_between(std::span<const Gauges> before,
                                         std::span<const Gauges> after) {
  std::vector<OtherChange> changes;
  for (std::size_t gauge = 0; gauge < kGaugeKinds.size(); ++gauge) {
    const GaugeKind& kind = kGaugeKinds.at(gauge);
    const Times earlier = readings_of(before, gauge);
    const Times later = readings_of(after, gauge);
    if (earlier.empty() || later.empty()) continue;
    const bool are_apart = quantile(earlier, 0.75) < quantile(later, 0.25) ||
                           quantile(later, 0.75) < quantile(earlier, 0.25);
    const double least = std::max(kind.least_amount, kind.least_share * median(earlier));
    if (!are_apart || std::abs(median(later) - median(earlier)) < least) continue;
    const auto text = [&](const Times& readings) {
      return fmt::format("{:.{}f}{}", median(readings), kind.decimals, kind.unit);
    };
    changes.push_back({Area::kMachine, kind.name, text(earlier), text(later)});
  }
  return changes;
}

}  // namespace ort_runner
