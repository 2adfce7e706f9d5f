#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/conditions.hpp"

namespace ort_runner {

// In /sys. `root` stands for "/".
std::filesystem::path cpu_folder(const std::filesystem::path& root, int cpu);

// This process's affinity mask; on macOS, every CPU.
CpuSet allowed_cpus();

// The CPUs grouped by speed, slowest first.
std::vector<CpuSet> cpu_clusters(const std::filesystem::path& root, const CpuSet& cpus);

// "0-3,6"
std::string cpu_set_text(const CpuSet& cpus);

// Holds for the calling thread and for those that it starts afterwards. macOS refuses.
void confine_to_cpus(const CpuSet& cpus);

// The time that a value takes from one of these CPUs to the others and back. A hypervisor changes
// it by moving them between the host's chips. Empty except in a Linux guest on x86 with CPUs to
// spare.
std::optional<double> virtual_core_distance_ms(const CpuSet& cpus);

// Since this process started; its `seconds` are the monotonic clock's.
Usage own_usage();

}  // namespace ort_runner
