#include "platform/machine/cpus.hpp"

#include <sched.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/machine/proc_text.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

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

std::uint64_t os::cpu_speed(const Path& root, int cpu) {
  for (const char* file : {"cpu_capacity", "cpufreq/cpuinfo_max_freq"}) {
    if (const auto speed = leading_number(read_word(cpu_folder(root, cpu) / file))) return *speed;
  }
  return 0;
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

}  // namespace ort_runner
