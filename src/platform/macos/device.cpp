#include "platform/machine/device.hpp"

#include <mach/mach.h>
#include <sys/sysctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <limits>
#include <numeric>

#include "platform/child_process.hpp"
#include "platform/machine/cpu_load.hpp"
#include "platform/machine/cpus.hpp"
#include "platform/machine/emulation.hpp"
#include "platform/machine/sensors.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

template <class T>
std::optional<T> system_value(const char* name) {
  T value{};
  std::size_t size = sizeof value;
  return ::sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? std::optional(value) : std::nullopt;
}

std::optional<std::string> system_text(const char* name) {
  const auto text = system_value<std::array<char, 256>>(name);
  return text ? std::optional<std::string>(text->data()) : std::nullopt;
}

// Each call would add a right to this process.
host_t this_host() {
  static const host_t kHost = ::mach_host_self();
  return kHost;
}

// "Apple M2, 4 performance and 4 efficiency cores", since no run can be kept to either kind.
std::optional<std::string> cpu_name() {
  const auto name = system_text("machdep.cpu.brand_string");
  const auto fast = system_value<int>("hw.perflevel0.logicalcpu");
  const auto slow = system_value<int>("hw.perflevel1.logicalcpu");
  const auto fast_kind = system_text("hw.perflevel0.name");
  const auto slow_kind = system_text("hw.perflevel1.name");
  if (!name || !fast || !slow || !fast_kind || !slow_kind) return name;
  return fmt::format("{}, {} {} and {} {} cores", *name, *fast, lower_case(*fast_kind), *slow,
                     lower_case(*slow_kind));
}

}  // namespace

DeviceInfo os::describe_system() {
  utsname kernel{};
  ::uname(&kernel);
  const auto version = system_text("kern.osproductversion");
  const std::int64_t cpus = ::sysconf(_SC_NPROCESSORS_ONLN);
  return {
      .name = system_text("hw.model"),
      .os = version ? "macOS " + *version : "macOS",
      .cpu = cpu_name(),
      .kernel = fmt::format("{} {}", kernel.sysname, kernel.release),
      .architecture = kernel.machine,
      .logical_cpus = cpus,
      .usable_cpus = cpus,
      .memory_bytes = system_value<std::uint64_t>("hw.memsize"),
      .emulation = find_emulation({.is_rosetta = system_value<int>("sysctl.proc_translated") == 1}),
      .has_proc_files = false};
}

// Not kern.memorystatus_level, which counts what other programs are using as well.
std::uint64_t available_memory() {
  vm_statistics64 pages{};
  mach_msg_type_number_t size = HOST_VM_INFO64_COUNT;
  if (::host_statistics64(this_host(), HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages),
                          &size) != KERN_SUCCESS) {
    return std::numeric_limits<std::ptrdiff_t>::max();
  }
  return (std::uint64_t{pages.free_count} + pages.inactive_count + pages.purgeable_count) *
         static_cast<std::uint64_t>(::getpagesize());
}

CpuSet allowed_cpus() {
  CpuSet cpus(static_cast<std::size_t>(::sysconf(_SC_NPROCESSORS_ONLN)));
  std::iota(cpus.begin(), cpus.end(), 0);
  return cpus;
}

std::uint64_t os::cpu_speed(const Path& /*root*/, int /*cpu*/) { return 0; }

std::optional<double> virtual_core_distance_ms(const CpuSet& /*cpus*/) { return std::nullopt; }

void confine_to_cpus(const CpuSet& /*cpus*/) {
  throw bad_input("macOS cannot keep a process to some CPUs. Use --threads in place of --cpus.");
}

// Not host_statistics(), which gives a frequent caller stale counts.
CpuTimes read_cpu_times(const std::filesystem::path& /*root*/, const CpuSet& /*cpus*/) {
  natural_t count = 0;
  processor_info_array_t info = nullptr;
  mach_msg_type_number_t size = 0;
  if (::host_processor_info(this_host(), PROCESSOR_CPU_LOAD_INFO, &count, &info, &size) !=
      KERN_SUCCESS) {
    return {};
  }
  const auto ticks_per_second = static_cast<double>(::sysconf(_SC_CLK_TCK));
  CpuTimes times;
  for (const auto& cpu : std::span(reinterpret_cast<processor_cpu_load_info*>(info), count)) {
    for (int state = 0; state < CPU_STATE_MAX; ++state) {
      (state == CPU_STATE_IDLE ? times.idle_s : times.busy_s) +=
          cpu.cpu_ticks[state] / ticks_per_second;
    }
  }
  ::vm_deallocate(mach_task_self(), reinterpret_cast<vm_address_t>(info), size * sizeof *info);
  return times;
}

std::optional<double> present_load(const CpuSet& cpus) {
  return load_in_a_moment(read_cpu_times("/", cpus), cpus);
}

// The call for it is in IOKit, which a build without Apple's SDK lacks.
std::optional<Battery> read_battery(const std::filesystem::path& /*root*/) {
  static bool has_battery = true;
  if (!has_battery) return std::nullopt;
  auto battery = parse_pmset(output_of({"/usr/bin/pmset", "-g", "batt"}, 2));
  has_battery = battery.has_value();
  return battery;
}

}  // namespace ort_runner
