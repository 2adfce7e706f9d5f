#include "platform/machine/cpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

// Favoured cores of one design turbo a few percent above their siblings.
constexpr double kSameClusterRatio = 1.1;

}  // namespace

std::filesystem::path cpu_folder(const std::filesystem::path& root, int cpu) {
  return root / fmt::format("sys/devices/system/cpu/cpu{}", cpu);
}

std::vector<CpuSet> cpu_clusters(const std::filesystem::path& root, const CpuSet& cpus) {
  std::multimap<std::uint64_t, int> by_speed;
  for (const int cpu : cpus) by_speed.emplace(os::cpu_speed(root, cpu), cpu);
  std::vector<CpuSet> clusters;
  double slowest = 0;
  for (const auto& [speed, cpu] : by_speed) {
    if (clusters.empty() || static_cast<double>(speed) > slowest * kSameClusterRatio) {
      clusters.emplace_back();
      slowest = static_cast<double>(speed);
    }
    clusters.back().push_back(cpu);
  }
  for (CpuSet& cluster : clusters) std::ranges::sort(cluster);
  return clusters;
}

std::string cpu_set_text(const CpuSet& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", cpus[first]);
    if (last > first) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

}  // namespace ort_runner
