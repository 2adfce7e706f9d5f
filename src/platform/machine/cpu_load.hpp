#pragma once

#include <optional>
#include <string_view>

#include "core/conditions.hpp"

namespace ort_runner {

// Since the machine started, summed over some CPUs.
struct CpuTimes {
  double busy_s = 0;  // what a hypervisor took is included
  double idle_s = 0;
};

// From the text of /proc/stat.
CpuTimes parse_cpu_times(std::string_view stat, const CpuSet& cpus);

// How many of the CPUs are busy while this process waits. On a quiet machine it answers at once,
// and on a busy one in a tenth of a second.
std::optional<double> present_load(const CpuSet& cpus);

}  // namespace ort_runner
