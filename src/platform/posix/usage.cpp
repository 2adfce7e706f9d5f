#include <sys/resource.h>

#include <ctime>

#include "platform/machine/cpus.hpp"

namespace ort_runner {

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
