#include "platform/machine/cpu_load.hpp"

#include <thread>

namespace ort_runner {

std::optional<double> load_in_a_moment(const CpuTimes& start, const CpuSet& cpus) {
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const CpuTimes end = read_cpu_times("/", cpus);
  const double busy = end.busy_s - start.busy_s;
  const double total = busy + end.idle_s - start.idle_s;
  if (total <= 0) return std::nullopt;
  return busy / total * static_cast<double>(cpus.size());
}

}  // namespace ort_runner
