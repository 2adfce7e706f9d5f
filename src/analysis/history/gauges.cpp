#include "analysis/history/gauges.hpp"

#include <fmt/format.h>

#include <cmath>

#include "analysis/statistics/quantiles.hpp"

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

Times readings_of(std::span<const Gauges> runs, std::size_t gauge) {
  Times readings;
  for (const Gauges& run : runs) {
    if (const auto& reading = run.at(gauge)) readings.push_back(*reading);
  }
  return readings;
}

}  // namespace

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
