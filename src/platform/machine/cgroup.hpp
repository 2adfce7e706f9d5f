#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "core/conditions.hpp"

// The limits of this process's control groups, v1 or v2: the tightest on the way to the root.
// `root` stands for "/", so that a recorded tree can be read.
namespace ort_runner {

// In CPUs.
std::optional<double> cgroup_cpu_quota(const std::filesystem::path& root);

// So far, by the groups that have a quota.
std::optional<Throttling> cgroup_throttling(const std::filesystem::path& root);

std::optional<std::uint64_t> cgroup_memory_limit(const std::filesystem::path& root);

}  // namespace ort_runner
