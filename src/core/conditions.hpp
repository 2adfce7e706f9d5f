#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/members.hpp"

// The state of the machine while a case was timed. Whatever could not be read is empty.
namespace ort_runner {

using CpuSet = std::vector<int>;

// A sensor's readings over a run.
struct Readings {
  FIELD_AS(double, first, "start", "The first reading.");
  FIELD_AS(double, last, "end", "The last.");
  FIELD_AS(double, least, "min", "The least.");
  FIELD_AS(double, most, "max", "The most.");
};

struct Cluster {
  CpuSet cpus;
  std::optional<std::string> governor;
  std::optional<double> top_mhz;
  std::optional<Readings> mhz;  // of the fastest of the CPUs that the run may use
};

struct Battery {
  std::uint64_t percent = 0;
  std::string status;  // "charging", "discharging", "not charging", "full" or "unknown"
};

struct Throttling {
  std::uint64_t periods = 0;
  double ms = 0;
};

struct Conditions {
  CpuSet cpus;  // those that the run may use
  std::optional<double> cpu_quota;
  std::vector<Cluster> clusters;  // slowest first
  std::optional<Readings> celsius;
  std::optional<std::string> hottest_sensor;
  std::optional<Battery> battery;
  std::optional<Throttling> throttling;

  // The kernel counts CPU time in hundredths of a second, so a shorter watch says little.
  static constexpr double kTellingSeconds = 0.25;
  double watched_s = 0;
  double others_cpu_s = 0;
  std::optional<double> load_afterwards;

  // How many of `cpus` something else kept busy.
  std::optional<double> other_load() const {
    if (watched_s < kTellingSeconds) return load_afterwards;
    return others_cpu_s > 0 ? others_cpu_s / watched_s : 0;
  }
};

// What some inferences cost the process that ran them, all of its threads together.
struct Usage {
  double seconds = 0;
  double cpu_seconds = 0;
  std::int64_t voluntary_switches = 0;
  std::int64_t involuntary_switches = 0;
  std::int64_t minor_faults = 0;
  std::int64_t major_faults = 0;

  void add(const Usage& other, int sign = 1) {
    seconds += sign * other.seconds;
    cpu_seconds += sign * other.cpu_seconds;
    voluntary_switches += sign * other.voluntary_switches;
    involuntary_switches += sign * other.involuntary_switches;
    minor_faults += sign * other.minor_faults;
    major_faults += sign * other.major_faults;
  }

  Usage scaled(double share) const {
    const auto part = [&](std::int64_t count) {
      return static_cast<std::int64_t>(static_cast<double>(count) * share);
    };
    return {seconds * share,          cpu_seconds * share,
            part(voluntary_switches), part(involuntary_switches),
            part(minor_faults),       part(major_faults)};
  }
};

}  // namespace ort_runner
