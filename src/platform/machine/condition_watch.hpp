#pragma once

#include <filesystem>

#include "core/clock.hpp"
#include "core/conditions.hpp"
#include "platform/machine/cpu_load.hpp"
#include "platform/machine/sensors.hpp"

namespace ort_runner {

// What does not change during a run. `allowed` are this process's CPUs, and `confined` those that
// the run keeps to, if it does. `root` stands for "/".
Conditions standing_conditions(const std::filesystem::path& root, const CpuSet& allowed,
                               const CpuSet& confined);

// Watches the machine from the parent while one worker is timed, and adds to `conditions`.
class ConditionWatch {
 public:
  ConditionWatch(Conditions& conditions, std::filesystem::path root, bool is_android);

  // May be called often. It reads the sensors only every few seconds, and starts no program.
  void look();

  // The worker's CPU time since this object was made is no other load.
  void finish(double worker_cpu_seconds);

 private:
  void read_sensors(bool may_ask_android);

  Conditions& conditions_;
  std::filesystem::path root_;
  bool is_android_;
  std::vector<Thermometer> thermometers_;
  std::optional<Throttling> throttling_before_;
  CpuTimes times_before_;
  double own_cpu_before_ = 0;
  Clock::time_point start_;
  Clock::time_point last_look_;
};

}  // namespace ort_runner
