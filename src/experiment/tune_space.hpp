#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "platform/machine/cpus.hpp"
#include "spec/options.hpp"

namespace ort_runner {

// One way to depart from the defaults. Changes with the same topic exclude each other.
struct SettingChange {
  std::string topic;
  std::vector<std::string> flags;
};

struct Machine {
  std::int64_t usable_cpus = 1;
  std::vector<CpuSet> clusters;        // slowest first
  std::vector<std::string> providers;  // those that work, besides the CPU
};

// The changes worth trying, the most promising first. None touches a flag in `given`.
std::vector<SettingChange> changes_to_try(const Case& defaults, const std::set<std::string>& given,
                                          const Machine& machine, Objective objective);

}  // namespace ort_runner
