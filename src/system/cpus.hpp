#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ort_runner {

using CpuSet = std::vector<int>;

// This process's affinity mask.
CpuSet allowed_cpus();

// The CPUs grouped by speed, slowest first. `root` stands for "/".
std::vector<CpuSet> cpu_clusters(const std::filesystem::path& root, const CpuSet& cpus);

// "0-3,6"
std::string cpu_set_text(const CpuSet& cpus);

// Holds for the calling thread and for those that it starts afterwards.
void confine_to_cpus(const CpuSet& cpus);

// Used by all of this process's threads.
double own_cpu_seconds();

}  // namespace ort_runner
