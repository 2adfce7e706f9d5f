#include "platform/machine/cpus.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>

#include <ctime>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/machine/proc_text.hpp"

namespace ort_runner {
namespace {

// Favoured cores of one design turbo a few percent above their siblings.
constexpr double kSameClusterRatio = 1.1;

std::uint64_t speed_of(const std::filesystem::path& root, int cpu) {
  for (const char* file : {"cpu_capacity", "cpufreq/cpuinfo_max_freq"}) {
    if (const auto speed = leading_number(read_word(cpu_folder(root, cpu) / file))) return *speed;
  }
  return 0;
}

// From the kernel's "0-3,6".
cpu_set_t mask_of_list(std::string_view list) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const std::string_view range : split(list, ',')) {
    const auto last = leading_number(split(range, '-').back());
    for (auto cpu = leading_number(range); cpu && cpu <= last && cpu < CPU_SETSIZE; ++*cpu) {
      CPU_SET(*cpu, &mask);
    }
  }
  return mask;
}

}  // namespace

std::filesystem::path cpu_folder(const std::filesystem::path& root, int cpu) {
  return root / fmt::format("sys/devices/system/cpu/cpu{}", cpu);
}

CpuSet allowed_cpus() {
  cpu_set_t mask;
  CpuSet cpus;
  if (::sched_getaffinity(0, sizeof mask, &mask) != 0) return cpus;
  // Qualcomm's kernels hide from that call the cores that they have parked for the moment.
  const cpu_set_t listed = mask_of_list(
      find_field(read_text("/proc/self/status").value_or(""), "Cpus_allowed_list").value_or(""));
  const cpu_set_t online = mask_of_list(read_word("/sys/devices/system/cpu/online"));
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask) || (CPU_ISSET(cpu, &listed) && CPU_ISSET(cpu, &online))) {
      cpus.push_back(cpu);
    }
  }
  return cpus;
}

std::vector<CpuSet> cpu_clusters(const std::filesystem::path& root, const CpuSet& cpus) {
  std::multimap<std::uint64_t, int> by_speed;
  for (const int cpu : cpus) by_speed.emplace(speed_of(root, cpu), cpu);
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

void confine_to_cpus(const CpuSet& cpus) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  // The call succeeds if any one of them is allowed.
  if (::sched_setaffinity(0, sizeof mask, &mask) != 0 || allowed_cpus() != cpus) {
    throw run_failed("the system does not let this process use all of --cpus {}",
                     cpu_set_text(cpus));
  }
}

Usage own_usage() {
  const auto seconds_on = [](clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
  };
  rusage counts{};
  ::getrusage(RUSAGE_SELF, &counts);
  return {seconds_on(CLOCK_MONOTONIC),
          seconds_on(CLOCK_PROCESS_CPUTIME_ID),
          counts.ru_nvcsw,
          counts.ru_nivcsw,
          counts.ru_minflt,
          counts.ru_majflt};
}

}  // namespace ort_runner
