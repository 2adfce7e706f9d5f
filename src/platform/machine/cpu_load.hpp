#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "core/conditions.hpp"

namespace ort_runner {

// Since the machine started, summed over some CPUs.
struct CpuTimes {
  double busy_s = 0;  // what a hypervisor took is included
  double idle_s = 0;
};

// Zeros if the system does not count. `root` stands for "/" on Linux.
CpuTimes read_cpu_times(const std::filesystem::path& root, const CpuSet& cpus);

// From the text of /proc/stat. Only Linux has this function.
CpuTimes parse_cpu_times(std::string_view stat, const CpuSet& cpus);

// How many of the CPUs are busy while this process waits. It takes a tenth of a second, unless
// Linux shows at once that the machine is quiet.
std::optional<double> present_load(const CpuSet& cpus);

// The same, always over a tenth of a second from `start`.
std::optional<double> load_in_a_moment(const CpuTimes& start, const CpuSet& cpus);

}  // namespace ort_runner
