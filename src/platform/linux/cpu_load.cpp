#include "platform/machine/cpu_load.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "core/text.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

using namespace std::chrono_literals;

constexpr int kGlances = 4;

// Whether this is the only task that wants a CPU.
bool is_alone(std::string_view stat) { return contains(stat, "\nprocs_running 1\n"); }

}  // namespace

CpuTimes parse_cpu_times(std::string_view stat, const CpuSet& cpus) {
  // user, nice, system, idle, iowait, irq, softirq, steal. The guest times after them are in
  // `user`.
  constexpr std::size_t kColumns = 8;
  const auto ticks_per_second = static_cast<double>(::sysconf(_SC_CLK_TCK));
  CpuTimes whole;
  CpuTimes chosen;
  bool has_other_cpus = false;
  for (const std::string_view line : split(stat, '\n')) {
    if (!line.starts_with("cpu")) continue;
    auto words = split(line, ' ');
    std::erase(words, "");
    const auto cpu = leading_number(words.front().substr(3));
    if (cpu && std::ranges::count(cpus, static_cast<int>(*cpu)) == 0) {
      has_other_cpus = true;
      continue;
    }
    CpuTimes& times = cpu ? chosen : whole;
    for (std::size_t column = 1; column < words.size() && column <= kColumns; ++column) {
      (column == 4 || column == 5 ? times.idle_s : times.busy_s) +=
          static_cast<double>(leading_number(words[column]).value_or(0)) / ticks_per_second;
    }
  }
  // The line for all CPUs is rounded once, and not once for each.
  return has_other_cpus ? chosen : whole;
}

CpuTimes read_cpu_times(const std::filesystem::path& root, const CpuSet& cpus) {
  return parse_cpu_times(read_text(root / "proc/stat").value_or(""), cpus);
}

std::optional<double> present_load(const CpuSet& cpus) {
  std::string before;
  for (int glance = 0; glance < kGlances; ++glance) {
    if (glance > 0) std::this_thread::sleep_for(1ms);
    before = read_text("/proc/stat").value_or("");
    if (parse_cpu_times(before, cpus).busy_s == 0) return std::nullopt;
    if (is_alone(before)) return 0;
  }
  return load_in_a_moment(parse_cpu_times(before, cpus), cpus);
}

}  // namespace ort_runner
