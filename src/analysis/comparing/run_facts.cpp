#include "analysis/comparing/run_facts.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "spec/settings.hpp"

namespace ort_runner {
namespace {

std::string short_hash(const std::string& hash) { return hash.substr(hash.find(':') + 1, 8); }

std::string last_part(const std::string& path) {
  const std::filesystem::path whole = with_slashes(path);
  return (whole.has_filename() ? whole : whole.parent_path()).filename().string();
}

struct FactSheet {
  // Each fact has a name in a history, and a key in a comparison.
  void add(Area area, const std::string& name, const std::string& key,
           const std::optional<std::string>& text) {
    if (text)
      facts[{area, is_history ? name : key}] = is_history ? *text : setting_value(text).json;
  }

  void add_hash(const std::string& name, const std::string& key,
                const std::optional<std::string>& hash) {
    if (hash) add(Area::kModel, name, key, is_history ? short_hash(*hash) : *hash);
  }

  bool is_history = false;
  RunFacts facts;
};

// A history has a fact for each file of weights, and a comparison one for all.
void add_model_facts(const ModelResult& model, FactSheet& sheet) {
  sheet.add_hash("hash", "model_hash", model.file.content_hash);
  Words hashes;
  for (const FileResult& file : model.external_data) {
    if (!file.content_hash) continue;
    hashes.push_back(*file.content_hash);
    sheet.add_hash("hash of " + last_part(file.path), "external_data_hash",
                   sheet.is_history ? hashes.back() : fmt::to_string(fmt::join(hashes, " ")));
  }
}

// Generated data follows from the model and the settings.
void add_input_facts(const Run& run, RunFacts& facts) {
  Words shapes;
  std::string hashes;
  for (const InputResult& input : run.inputs) {
    std::string shape = shape_text(input.shape);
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

// A case's run records only the first sample, and neither the labels nor the reference.
void add_accuracy_facts(const Accuracy& accuracy, const Run& run, RunFacts& facts) {
  const auto add = [&](Area area, const std::string& name, const std::optional<std::string>& hash) {
    if (hash) facts[{area, name}] = short_hash(*hash);
  };
  facts[{Area::kInputs, "samples"}] = std::to_string(accuracy.samples);
  add(Area::kInputs, "data", accuracy.data.samples_hash);
  add(Area::kInputs, "labels", accuracy.data.labels_hash);
  const Run& reference = accuracy.cases.at(0).run;
  if (&reference == &run) return;
  add(Area::kModel, "hash of the reference", reference.model.file.content_hash);
  for (const FileResult& file : reference.model.external_data)
    add(Area::kModel, "hash of the reference's " + last_part(file.path), file.content_hash);
}

void add_runtime_facts(const Run& run, FactSheet& sheet) {
  sheet.add(Area::kRuntime, "ort_runner", "ort_runner_version", run.system.ort_runner_version);
  if (const auto& runtime = run.system.runtime) {
    sheet.add(Area::kRuntime, "version", "runtime",
              sheet.is_history ? runtime->name + " " + runtime->version : runtime->version);
    sheet.add(Area::kRuntime, "build", "runtime_build",
              sheet.is_history ? fingerprint(runtime->build) : runtime->build);
  }
  Words providers;
  for (const PlacementResult& one : run.placement) {
    providers.push_back(run.placement.size() == 1
                            ? one.provider
                            : fmt::format("{} nodes on {}", one.nodes, one.provider));
  }
  if (!providers.empty()) sheet.add(Area::kRuntime, "placement", "placement", list_text(providers));
}

void add_flags(const Case& asked, RunFacts& facts) {
  for (auto& [row, values] : given_settings(asked)) {
    // The fastest of more processes is a little faster.
    if (row.effect == Effect::kNone && row.flag != "--repeat") continue;
    // The shapes are a fact of their own, and older releases had another default.
    if (row.flag == "--sizes") continue;
    // Each job of a CI service may have another folder.
    for (std::string& value : values) {
      if (row.file == FileRole::kRead || row.file == FileRole::kForHelper) value = last_part(value);
      if (const std::size_t sign = value.find('='); row.file == FileRole::kNamedRead)
        value = value.substr(0, sign + 1) + last_part(value.substr(sign + 1));
    }
    facts[{Area::kSetting, row.flag}] = list_text(values);
  }
}

void add_machine_facts(const Run& run, FactSheet& sheet) {
  const auto add = [&](const char* name, const char* key, const std::optional<std::string>& text) {
    sheet.add(Area::kMachine, name, key, text);
  };
  const ConditionsResult& conditions = run.conditions;
  add("device", "device", run.system.device);
  add("processor", "cpu", run.system.cpu);
  add("system", "os", run.system.os);
  add("kernel", "kernel", run.system.kernel);
  // A number is its own JSON.
  sheet.facts[{Area::kMachine, sheet.is_history ? "usable CPUs" : "usable_cpus"}] =
      std::to_string(run.system.usable_cpus);
  add("CPU quota", "cpu_quota",
      conditions.cpu_quota ? fmt::format("{:g}", *conditions.cpu_quota) : "none");
  if (!conditions.clusters.empty())
    add("governor", "governor", conditions.clusters.back().governor);
  if (const auto& status = conditions.battery_status; status && *status != "unknown")
    add("power", "power", *status == "discharging" ? "battery" : "plugged in");
}

}  // namespace

Hardware hardware_of(const Run& run) {
  const SystemResult& system = run.system;
  const std::string processor = system.cpu.value_or(system.architecture);
  return {system.device ? *system.device + ", " + processor : processor, system.usable_cpus,
          run.conditions.cpu_quota};
}

RunFacts facts_of(const Run& run, Wording wording, const Accuracy* accuracy) {
  FactSheet sheet{wording == Wording::kHistory};
  add_model_facts(run.model, sheet);
  add_runtime_facts(run, sheet);
  add_machine_facts(run, sheet);
  for (const auto& [name, value] : run.config.effective.environment)
    sheet.add(Area::kSetting, name, name, value);
  if (sheet.is_history) {
    add_flags(run.config.asked, sheet.facts);
    add_input_facts(run, sheet.facts);
    if (accuracy != nullptr) add_accuracy_facts(*accuracy, run, sheet.facts);
  } else {
    // A comparison pairs the inputs set by set, and warns of those that differ.
    sheet.add(Area::kSetting, "", "model", run.model.file.path);
    for (auto& [key, value] : speed_settings(run.config.asked))
      sheet.facts[{Area::kSetting, key}] = std::move(value.json);
  }
  return std::move(sheet.facts);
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

}  // namespace ort_runner
