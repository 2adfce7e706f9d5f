#include "report/explanation_json.hpp"

#include "analysis/profile.hpp"
#include "analysis/statistics/series.hpp"
#include "analysis/warnings/advice.hpp"
#include "analysis/warnings/trust_warnings.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostListedNodes = 100;

// JSON readers hold whole numbers exactly up to here.
Json whole_number(double value) {
  return value < 0x1p53 ? Json(static_cast<std::uint64_t>(value)) : Json(value);
}

Json readings_json(const std::optional<Readings>& readings) {
  if (!readings) return nullptr;
  return {{"start", readings->first},
          {"end", readings->last},
          {"min", readings->least},
          {"max", readings->most}};
}

std::optional<bool> is_clearly_above(std::span<const double> samples,
                                     std::span<const double> others) {
  const auto own = median_interval(samples);
  const auto theirs = median_interval(others);
  return own && theirs ? std::optional(own->low > theirs->high) : std::nullopt;
}

}  // namespace

Json weights_json(const Record& record) {
  const Weights& weights = record.model.weights;
  double parameters = record.work ? record.work->packed_parameters : 0;
  std::uint64_t bytes = 0;
  Json by_type = Json::array();
  for (const auto& [type, total] : weights.by_type) {
    parameters += static_cast<double>(total.elements);
    bytes += total.bytes;
    by_type.push_back(
        {{"dtype", type_name(type)}, {"elements", total.elements}, {"size_bytes", total.bytes}});
  }
  Json largest = Json::array();
  for (const WeightTensor& tensor : weights.largest) {
    largest.push_back({{"name", tensor.name},
                       {"dtype", type_name(tensor.type)},
                       {"shape", tensor.shape},
                       {"size_bytes", tensor.bytes}});
  }
  return {{"parameters", record.model.compiled_for ? Json() : whole_number(parameters)},
          {"size_bytes", record.model.compiled_for ? Json() : Json(bytes)},
          {"by_type", std::move(by_type)},
          {"largest", std::move(largest)}};
}

Json compute_json(const Record& record) {
  const auto& work = record.work;
  const bool is_whole = work && work->uncounted.empty();
  const std::vector<double> samples = samples_of_set(record, 0);
  const bool has_rate = is_whole && !samples.empty();
  return {{"macs", is_whole ? whole_number(work->macs) : Json()},
          {"macs_at_least", work ? whole_number(work->macs) : Json()},
          {"macs_per_second", has_rate ? Json(work->macs / median(samples) * 1000) : Json()}};
}

Json conditions_json(const Record& record) {
  const Conditions& conditions = record.conditions;
  Json clusters = Json::array();
  for (const Cluster& cluster : conditions.clusters) {
    clusters.push_back({{"cpus", cluster.cpus},
                        {"governor", cluster.governor},
                        {"top_frequency_mhz", cluster.top_mhz},
                        {"frequency_mhz", readings_json(cluster.mhz)}});
  }
  const auto total = record.total_usage();
  const Usage& usage = total.first;
  const auto each = [&](auto amount) {
    return total.second == 0
               ? Json()
               : Json(static_cast<double>(amount) / static_cast<double>(total.second));
  };
  const auto& battery = conditions.battery;
  const auto& throttling = conditions.throttling;
  return {{"usable_cpus", usable_cpus_of(record)},
          {"affinity", conditions.cpus},
          {"cpu_quota", conditions.cpu_quota},
          {"throttled_periods", throttling ? Json(throttling->periods) : Json()},
          {"throttled_ms", throttling ? Json(throttling->ms) : Json()},
          {"clusters", std::move(clusters)},
          {"temperature_celsius", readings_json(conditions.celsius)},
          {"temperature_sensor", conditions.hottest_sensor},
          {"battery_percent", battery ? Json(battery->percent) : Json()},
          {"battery_status", battery ? Json(battery->status) : Json()},
          {"other_load_cpus", conditions.other_load()},
          {"per_inference",
           {{"cpu_ms", each(usage.cpu_seconds * 1000)},
            {"voluntary_context_switches", each(usage.voluntary_switches)},
            {"involuntary_context_switches", each(usage.involuntary_switches)},
            {"minor_page_faults", each(usage.minor_faults)},
            {"major_page_faults", each(usage.major_faults)}}}};
}

Json advice_json(const Record& record) {
  Json list = Json::array();
  for (const auto& [code, message, command] : advice_about(record)) {
    list.push_back({{"code", code}, {"message", message}, {"command", command}});
  }
  return list;
}

Json profile_json(const Record& record) {
  if (!record.profile) return nullptr;
  const Profile& profile = *record.profile;
  Json operators = Json::array();
  for (const OperatorTime& one : operator_times(profile)) {
    operators.push_back({{"operator", one.op},
                         {"share", share_of(profile, one.ms)},
                         {"time_ms", one.ms},
                         {"nodes", one.nodes},
                         {"providers", one.providers}});
  }
  Json nodes = Json::array();
  for (const NodeTime& node : profile.nodes) {
    if (nodes.size() == kMostListedNodes) break;
    nodes.push_back({{"name", node.name},
                     {"operator", node.op},
                     {"provider", node.provider},
                     {"share", share_of(profile, node.ms)},
                     {"time_ms", node.ms},
                     {"calls", node.calls},
                     {"input_shapes", node.inputs},
                     {"output_shapes", node.outputs},
                     {"inserted", node.is_inserted}});
  }
  Json inserted;
  for (const char* kind : {"casts", "transposes", "copies"}) {
    inserted[kind] = time_where(profile, [&](const NodeTime& node) {
                       return node.is_inserted && plumbing_kind(node.op) == kind;
                     }).nodes;
  }
  const double inserted_ms =
      time_where(profile, [](const NodeTime& n) { return n.is_inserted; }).ms;
  inserted.update({{"time_ms", inserted_ms}, {"share", share_of(profile, inserted_ms)}});
  return {{"inferences", profile.inferences},
          {"node_time_ms", time_in_nodes_ms(profile)},
          {"profiled_p50_ms", median(profile.profiled_ms)},
          {"unprofiled_p50_ms", median(profile.unprofiled_ms)},
          {"overhead_ms", median(profile.profiled_ms) - median(profile.unprofiled_ms)},
          {"overhead_is_clear", is_clearly_above(profile.profiled_ms, profile.unprofiled_ms)},
          {"inserted", std::move(inserted)},
          {"operators", std::move(operators)},
          {"nodes", std::move(nodes)}};
}

}  // namespace ort_runner
