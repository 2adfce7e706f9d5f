#include "analysis/run/run_result.hpp"
#include "analysis/run/timing_results.hpp"
#include "analysis/warnings/warnings.hpp"

namespace ort_runner {
namespace {

DeclaredValue declared_value(const std::string& name, const ValueType& type) {
  DeclaredValue value{name, type_name(type), declared_shape(type)};
  if (!type.axes) return value;
  AxisNames& names = value.symbolic_dims.emplace();
  for (const Axis& axis : *type.axes)
    names.push_back(axis.name.empty() ? std::nullopt : std::optional(axis.name));
  return value;
}

WeightsResult weights_result(const Record& record) {
  WeightsResult result;
  Count parameters{record.work ? record.work->packed_parameters : 0};
  std::uint64_t bytes = 0;
  const Weights weights = record.plan->files.weights();
  for (const auto& [type, total] : weights.by_type) {
    parameters.value += static_cast<double>(total.elements);
    bytes += total.bytes;
    result.by_type.push_back({std::string(type_name(type)), total.elements, total.bytes});
  }
  for (const WeightTensor& tensor : weights.largest) {
    result.largest.push_back(
        {tensor.name, std::string(type_name(tensor.type)), tensor.shape, tensor.bytes});
  }
  if (!record.plan->model().compiled_for) {
    result.parameters = parameters;
    result.size_bytes = bytes;
  }
  explain_gaps(result, "a compiled model keeps its weights in its provider's own format");
  return result;
}

UsagePerInference usage_per_inference(const Record& record) {
  Usage usage;
  double count = 0;
  for (const ProcessRecord& process : record.finished()) {
    usage.add(process.usage.value());
    count += static_cast<double>(process.samples.size());
  }
  if (count == 0) return {};
  const auto each = [&](std::int64_t amount) -> Reading<double> {
    if (record.plan->device.counts_switches_and_faults) return static_cast<double>(amount) / count;
    return {std::nullopt, "the system does not count these apart"};
  };
  return {cpu_ms_of(usage, count, record.plan->device), each(usage.voluntary_switches),
          each(usage.involuntary_switches), each(usage.minor_faults), each(usage.major_faults)};
}

}  // namespace

SystemResult system_result(const DeviceInfo& device, const std::optional<RuntimeInfo>& runtime) {
  constexpr const char* kUntold = "the system does not say";
  SystemResult system{.device = {device.name, kUntold},
                      .os = {device.os, kUntold},
                      .kernel = device.kernel,
                      .architecture = device.architecture,
                      .cpu = {device.cpu, kUntold},
                      .logical_cpus = device.logical_cpus,
                      .usable_cpus = device.usable_cpus,
                      .memory_bytes = {device.memory_bytes, kUntold},
                      .emulated = device.emulation.has_value(),
                      .android_properties = device.android_properties,
                      .ort_runner_version = ORT_RUNNER_VERSION,
                      .bundle_source = device.bundle_source};
  if (runtime)
    system.runtime = RuntimeResult{runtime->name, runtime->version, runtime->path, runtime->build};
  return system;
}

ModelResult model_result(const Record& record) {
  const ModelInfo& model = record.plan->model();
  std::vector<FileResult> files;
  for (const ModelFile& file : record.plan->files.all_files()) {
    files.push_back({file.path,
                     file.size_bytes,
                     {std::nullopt, "the run was interrupted, or the file is gone"}});
    if (record.file_hashes.contains(file.path))
      files.back().content_hash = record.file_hashes.at(file.path);
  }
  ModelResult result{.file = files.front(),
                     .format = model.format == ModelFormat::kOrt ? "ort" : "onnx",
                     .folder = record.plan->files.folder,
                     .variant = record.plan->files.variant,
                     .hub = record.plan->measured.hub,
                     .ir_version = model.ir_version,
                     .opsets = model.opsets,
                     .producer_name = model.producer_name,
                     .producer_version = model.producer_version,
                     .domain = model.domain,
                     .model_version = model.model_version,
                     .description = model.description,
                     .graph_name = model.graph_name,
                     .node_count = record.plan->files.node_count(),
                     .metadata = model.metadata,
                     .compiled_for = model.compiled_for,
                     .weights = weights_result(record)};
  result.external_data.assign(files.begin() + 1, files.end());
  return result;
}

ConditionsResult conditions_result(const Record& record) {
  const Conditions& seen = record.conditions;
  // Sensors are only read around the timing.
  const auto if_timed = [&](const char* reason) { return record.finished().empty() ? "" : reason; };
  const auto part = [&]<class Whole, class T>(const std::optional<Whole>& whole, T Whole::* member,
                                              const char* reason) {
    return whole ? Reading<T>(*whole.*member) : Reading<T>(std::nullopt, if_timed(reason));
  };
  const auto on_linux = [&](const char* reason) {
    return record.plan->device.has_proc_files ? reason : "it is read only on Linux and Android";
  };
  const char* no_quota = on_linux("no control group sets a quota and counts its throttling");
  const char* no_sensor = on_linux("there is no sensor that this user may read");
  const char* no_scaling = on_linux("the system shows no frequency scaling (cpufreq)");
  const char* no_load = record.plan->device.has_proc_files
                            ? "/proc/stat cannot be read, or does not count"
                            : "the system does not count it";
  constexpr const char* kNoBattery = "there is no battery that this user may read";
  ConditionsResult result{
      .usable_cpus = usable_cpus_of(record),
      .affinity = seen.cpus,
      .cpu_quota = {seen.cpu_quota, on_linux("no control group sets one")},
      .throttled_periods = part(seen.throttling, &Throttling::periods, no_quota),
      .throttled_ms = part(seen.throttling, &Throttling::ms, no_quota),
      .temperature_celsius = {seen.celsius, if_timed(no_sensor)},
      .temperature_sensor = {seen.hottest_sensor, if_timed(no_sensor)},
      .battery_percent = part(seen.battery, &Battery::percent, kNoBattery),
      .battery_status = part(seen.battery, &Battery::status, kNoBattery),
      .other_load_cpus = {seen.other_load(), record.failure ? "" : no_load},
      .per_inference = usage_per_inference(record)};
  for (const Cluster& cluster : seen.clusters) {
    result.clusters.push_back(
        {cluster.cpus,
         {cluster.governor, no_scaling},
         {cluster.top_mhz, no_scaling},
         {cluster.mhz,
          if_timed(on_linux("the system does not show it, or the run did not use this cluster"))}});
  }
  result.core_distance = record.core_distance;
  return result;
}

std::vector<InputResult> input_results(const InputPlan& plan, const Words& hashes) {
  std::vector<InputResult> inputs;
  for (const PlannedInput& input : plan.inputs) {
    const auto [name, dtype, shape, axis_names] = declared_value(input.recipe.name, input.declared);
    const std::size_t index = inputs.size();
    inputs.push_back({name, dtype, shape, axis_names, input.recipe.shape, input.default_axes,
                      input.guessed_axes, input.values_guessed,
                      input.recipe.is_read() ? "file" : "generated", input.reason,
                      index < hashes.size() ? std::optional(hashes[index]) : std::nullopt});
    for (const OpenAxis& axis : input.open_axes) {
      if (axis.role == AxisRole::kBatch) inputs.back().batch_axes.push_back(axis.position);
    }
  }
  return inputs;
}

Signature signature_of(const Plan& plan) {
  const auto declared = [](const std::vector<ValueInfo>& values) {
    std::vector<DeclaredValue> list;
    list.reserve(values.size());
    for (const auto& [name, type] : values) list.push_back(declared_value(name, type));
    return list;
  };
  Signature signature{.outputs = declared(plan.model().outputs),
                      .planned_inputs = input_results(plan.inputs),
                      .states = plan.wiring.states};
  std::map<std::string, std::optional<std::string>> reasons;
  for (const PlannedInput& input : plan.inputs.inputs) reasons[input.recipe.name] = input.reason;
  if (plan.traits().is_wired) {
    for (const Wire& wire : plan.wiring.stages.back().inputs)
      reasons[wire.input] = wire.feed == Feed::kPlanned ? reasons[wire.source] : wire.reason;
  }
  for (const DeclaredValue& value : declared(plan.model().inputs))
    signature.inputs.push_back({value, reasons[value.name]});
  for (const auto& [name, role, model] : plan.files.stages)
    signature.earlier_stages.push_back({name, declared(model.inputs), declared(model.outputs)});
  signature.earlier_stages.pop_back();
  return signature;
}

}  // namespace ort_runner
