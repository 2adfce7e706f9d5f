#include "platform/machine/condition_watch.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/machine/cgroup.hpp"
#include "platform/machine/cpus.hpp"

namespace ort_runner {
namespace {

constexpr double kSecondsBetweenLooks = 2;

void add_reading(std::optional<Readings>& readings, double value) {
  if (!readings) readings = Readings{value, value, value, value};
  readings->last = value;
  readings->least = std::min(readings->least, value);
  readings->most = std::max(readings->most, value);
}

std::optional<double> mhz_of(const std::filesystem::path& root, int cpu, const char* file) {
  const auto khz = leading_number(read_word(cpu_folder(root, cpu) / "cpufreq" / file));
  return khz ? std::optional(static_cast<double>(*khz) / 1000) : std::nullopt;
}

}  // namespace

Conditions standing_conditions(const std::filesystem::path& root, const CpuSet& allowed,
                               const CpuSet& confined) {
  Conditions conditions{confined.empty() ? allowed : confined, cgroup_cpu_quota(root)};
  for (const CpuSet& cpus : cpu_clusters(root, allowed)) {
    const std::string governor = read_word(cpu_folder(root, cpus[0]) / "cpufreq/scaling_governor");
    conditions.clusters.push_back({cpus, governor.empty() ? std::nullopt : std::optional(governor),
                                   mhz_of(root, cpus[0], "cpuinfo_max_freq")});
  }
  return conditions;
}

ConditionWatch::ConditionWatch(Conditions& conditions, std::filesystem::path root, bool is_android)
    : conditions_(conditions),
      root_(std::move(root)),
      is_android_(is_android),
      thermometers_(find_thermometers(root_)) {
  if (!conditions_.battery) conditions_.battery = read_battery(root_);
  if (!conditions_.battery && is_android_) conditions_.battery = ask_android_for_battery();
  read_sensors(!conditions_.celsius);
  throttling_before_ = cgroup_throttling(root_);
  times_before_ = read_cpu_times(root_, conditions_.cpus);
  own_cpu_before_ = own_usage().cpu_seconds;
  start_ = Clock::now();
}

void ConditionWatch::look() {
  if (seconds_since(last_look_) >= kSecondsBetweenLooks) read_sensors(false);
}

void ConditionWatch::finish(double worker_cpu_seconds) {
  const CpuTimes times = read_cpu_times(root_, conditions_.cpus);
  // Some sandboxes have the file, and never count in it.
  if (times.busy_s > 0) {
    conditions_.watched_s += seconds_since(start_);
    conditions_.others_cpu_s += times.busy_s - times_before_.busy_s - worker_cpu_seconds -
                                (own_usage().cpu_seconds - own_cpu_before_);
  }
  if (const auto now = cgroup_throttling(root_); now && throttling_before_) {
    if (!conditions_.throttling) conditions_.throttling = Throttling{};
    conditions_.throttling->periods += now->periods - throttling_before_->periods;
    conditions_.throttling->ms += now->ms - throttling_before_->ms;
  }
  read_sensors(true);
}

void ConditionWatch::read_sensors(bool may_ask_android) {
  for (Cluster& cluster : conditions_.clusters) {
    std::optional<double> fastest;
    for (const int cpu : cluster.cpus) {
      if (!cluster.top_mhz || !std::ranges::binary_search(conditions_.cpus, cpu)) continue;
      fastest = std::max(fastest, mhz_of(root_, cpu, "scaling_cur_freq"));
    }
    if (fastest) add_reading(cluster.mhz, *fastest);
  }
  auto hottest = hottest_of(thermometers_);
  if (!hottest && is_android_ && may_ask_android) hottest = ask_android_for_temperature();
  if (hottest) {
    add_reading(conditions_.celsius, hottest->celsius);
    if (hottest->celsius == conditions_.celsius->most) conditions_.hottest_sensor = hottest->sensor;
  }
  last_look_ = Clock::now();
}

}  // namespace ort_runner
