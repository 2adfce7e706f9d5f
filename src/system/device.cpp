#include "system/device.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/text.hpp"
#include "system/cgroup.hpp"
#include "system/file.hpp"
#include "system/proc_text.hpp"

namespace ort_runner {
namespace {

std::optional<std::string> board_name() {
  for (const char* file : {"/proc/device-tree/model", "/sys/class/dmi/id/product_name"}) {
    const std::string text = read_text(file).value_or("");
    if (!trim(text).empty()) return std::string(trim(text));
  }
  return std::nullopt;
}

std::optional<std::string> os_name() {
  auto name = find_field(read_text("/etc/os-release").value_or(""), "PRETTY_NAME", '=');
  if (name) std::erase(*name, '"');
  return name;
}

std::int64_t usable_cpus(std::int64_t logical_cpus) {
  cpu_set_t mask;
  std::int64_t usable =
      ::sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : logical_cpus;
  if (const auto quota = cgroup_cpu_quota("/")) {
    usable = std::min(usable, static_cast<std::int64_t>(std::ceil(*quota)));
  }
  return usable;
}

std::optional<std::uint64_t> meminfo(std::string_view key) {
  return find_kilobytes(read_text("/proc/meminfo").value_or(""), key);
}

}  // namespace

DeviceInfo describe_device() {
  utsname kernel{};
  ::uname(&kernel);
  const std::int64_t logical_cpus = ::sysconf(_SC_NPROCESSORS_ONLN);
  return {.name = board_name(),
          .os = os_name(),
          .cpu = parse_cpu_name(read_text("/proc/cpuinfo").value_or("")),
          .kernel = fmt::format("{} {}", kernel.sysname, kernel.release),
          .architecture = kernel.machine,
          .logical_cpus = logical_cpus,
          .usable_cpus = usable_cpus(logical_cpus),
          .memory_bytes = meminfo("MemTotal")};
}

std::uint64_t available_memory() {
  constexpr std::uint64_t kAddressSpace = std::numeric_limits<std::ptrdiff_t>::max();
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_AS, &limit);
  return std::min<std::uint64_t>({kAddressSpace, limit.rlim_cur,
                                  meminfo("MemAvailable").value_or(kAddressSpace),
                                  cgroup_memory_limit("/").value_or(kAddressSpace)});
}

}  // namespace ort_runner
