#include "platform/machine/device.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/android.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/machine/cgroup.hpp"
#include "platform/machine/cpus.hpp"
#include "platform/machine/emulation.hpp"
#include "platform/machine/proc_text.hpp"
#include "platform/machine/sensors.hpp"
#include "platform/shared_library.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

// Found at run time, so that the same code runs, and is tested, on Linux.
KeyValues read_android_properties() {
  using Get = int (*)(const char*, char*);
  const auto get = reinterpret_cast<Get>(::dlsym(RTLD_DEFAULT, "__system_property_get"));
  if (get == nullptr) return {};
  KeyValues properties;
  for (const char* name : kAndroidProperties) {
    constexpr std::size_t kPropValueMax = 92;
    std::array<char, kPropValueMax> value{};
    // In place of a longer value, Android gives a sentence that names another function.
    if (get(name, value.data()) > 0 && !contains(value.data(), "__system_property_read")) {
      properties[name] = value.data();
    }
  }
  return properties;
}

std::optional<std::string> cpu_name(std::string_view cpuinfo, const KeyValues& android) {
  const auto cores = parse_cpu_name(cpuinfo);
  const auto soc = android_soc(android);
  if (soc && cores) return fmt::format("{}, {}", *soc, *cores);
  return soc ? soc : cores;
}

std::optional<std::string> board_name(const KeyValues& android) {
  if (auto name = android_device_name(android)) return name;
  for (const char* file : {"/proc/device-tree/model", "/sys/class/dmi/id/product_name"}) {
    if (std::string name = read_word(file); !name.empty()) return name;
  }
  return std::nullopt;
}

std::optional<std::string> os_name(const KeyValues& android) {
  if (auto version = android_version(android)) return version;
  auto name = find_field(read_text("/etc/os-release").value_or(""), "PRETTY_NAME", '=');
  if (name) std::erase(*name, '"');
  return name;
}

std::int64_t usable_cpus(std::int64_t logical_cpus) {
  const CpuSet allowed = allowed_cpus();
  std::int64_t usable = allowed.empty() ? logical_cpus : std::ssize(allowed);
  if (const auto quota = cgroup_cpu_quota("/")) {
    usable = std::min(usable, static_cast<std::int64_t>(std::ceil(*quota)));
  }
  return usable;
}

std::optional<std::uint64_t> meminfo(std::string_view key) {
  return find_kilobytes(read_text("/proc/meminfo").value_or(""), key);
}

EmulationSigns read_emulation_signs(std::string cpuinfo, KeyValues android_properties) {
  // qemu-user forges /proc/self/exe and /proc/cpuinfo, but not this longer way to the same link.
  const std::string running = fmt::format("/proc/self/task/{}/exe", ::getpid());
  std::error_code unreadable;
  return {.program_architecture = file_architecture(own_executable()).value_or(""),
          .running_name = std::filesystem::read_symlink(running, unreadable).filename(),
          .running_architecture = file_architecture(running).value_or(""),
          .cpuinfo = std::move(cpuinfo),
          .android_properties = std::move(android_properties)};
}

}  // namespace

DeviceInfo os::describe_system() {
  utsname kernel{};
  ::uname(&kernel);
  const std::int64_t logical_cpus = ::sysconf(_SC_NPROCESSORS_ONLN);
  const KeyValues android = read_android_properties();
  const std::string cpuinfo = read_text("/proc/cpuinfo").value_or("");
  return {.name = board_name(android),
          .os = os_name(android),
          .cpu = cpu_name(cpuinfo, android),
          .kernel = fmt::format("{} {}", kernel.sysname, kernel.release),
          .architecture = kernel.machine,
          .logical_cpus = logical_cpus,
          .usable_cpus = usable_cpus(logical_cpus),
          .memory_bytes = meminfo("MemTotal"),
          .android_properties = android,
          .emulation = find_emulation(read_emulation_signs(cpuinfo, android))};
}

std::uint64_t available_memory() {
  constexpr std::uint64_t kAddressSpace = std::numeric_limits<std::ptrdiff_t>::max();
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_AS, &limit);
  return std::min<std::uint64_t>({kAddressSpace, limit.rlim_cur,
                                  meminfo("MemAvailable").value_or(kAddressSpace),
                                  cgroup_memory_limit("/").value_or(kAddressSpace)});
}

std::optional<Battery> read_battery(const std::filesystem::path& root) {
  return read_power_supplies(root);
}

}  // namespace ort_runner
