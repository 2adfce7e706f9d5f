#include "platform/machine/cpus.hpp"

#include <array>
#include <bit>

#include "core/clock.hpp"
#include "platform/machine/cpu_load.hpp"
#include "platform/system_calls.hpp"
#include "platform/windows/win32.hpp"

// After windows.h.
#include <winternl.h>

// CPUs are numbered within this process's group, which has 64 at most.
namespace ort_runner {
namespace {

constexpr int kGroupSize = 64;
constexpr double kUnitsPerSecond = 1e7;

}  // namespace

CpuSet allowed_cpus() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  ::GetProcessAffinityMask(::GetCurrentProcess(), &own, &all);
  CpuSet cpus;
  for (int cpu = 0; cpu < kGroupSize; ++cpu) {
    if (((std::uint64_t{own} >> cpu) & 1) != 0) cpus.push_back(cpu);
  }
  return cpus;
}

std::optional<double> virtual_core_distance_ms(const CpuSet& /*cpus*/) { return std::nullopt; }

void confine_to_cpus(const CpuSet& cpus) {
  DWORD_PTR mask = 0;
  for (const int cpu : cpus) mask |= DWORD_PTR{1} << (cpu % kGroupSize);
  if (::SetProcessAffinityMask(::GetCurrentProcess(), mask) == FALSE || allowed_cpus() != cpus) {
    throw run_failed("the system does not let this process use all of --cpus {}",
                     cpu_set_text(cpus));
  }
}

// A higher efficiency class is a faster and hungrier core.
std::uint64_t os::cpu_speed(const Path& /*root*/, int cpu) {
  GROUP_AFFINITY own{};
  ::GetThreadGroupAffinity(::GetCurrentThread(), &own);
  DWORD size = 0;
  ::GetLogicalProcessorInformationEx(RelationProcessorCore, nullptr, &size);
  std::vector<char> list(size);
  const auto core_at = [&](std::size_t at) {
    return reinterpret_cast<SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX*>(list.data() + at);
  };
  if (::GetLogicalProcessorInformationEx(RelationProcessorCore, core_at(0), &size) == FALSE)
    return 0;
  for (std::size_t at = 0; at < size; at += core_at(at)->Size) {
    const PROCESSOR_RELATIONSHIP& core = core_at(at)->Processor;
    if (core.GroupMask[0].Group == own.Group && ((core.GroupMask[0].Mask >> cpu) & 1) != 0)
      return std::uint64_t{1} << (core.EfficiencyClass % kGroupSize);
  }
  return 0;
}

Usage own_usage() {
  const auto seconds_of = [](FILETIME time) {
    return static_cast<double>(std::bit_cast<std::uint64_t>(time)) / kUnitsPerSecond;
  };
  FILETIME unused{};
  FILETIME kernel{};
  FILETIME user{};
  ::GetProcessTimes(::GetCurrentProcess(), &unused, &unused, &kernel, &user);
  return {seconds_since({}), seconds_of(kernel) + seconds_of(user)};
}

// GetSystemTimes() has only the sum over all CPUs.
CpuTimes read_cpu_times(const std::filesystem::path& /*root*/, const CpuSet& cpus) {
  std::array<SYSTEM_PROCESSOR_PERFORMANCE_INFORMATION, kGroupSize> each{};
  const auto query = os::optional_call<decltype(::NtQuerySystemInformation)>(
      L"ntdll.dll", "NtQuerySystemInformation");
  ULONG size = 0;
  // It tells of one group, and the worker's threads go to all of them.
  if (query == nullptr || ::GetActiveProcessorGroupCount() > 1 ||
      query(SystemProcessorPerformanceInformation, each.data(), sizeof each, &size) < 0) {
    return {};
  }
  CpuTimes times;
  for (const int cpu : cpus) {
    const auto& own = each.at(static_cast<std::size_t>(cpu));
    // The kernel's time includes the idle time.
    const LONGLONG busy = own.KernelTime.QuadPart - own.IdleTime.QuadPart + own.UserTime.QuadPart;
    times.busy_s += static_cast<double>(busy) / kUnitsPerSecond;
    times.idle_s += static_cast<double>(own.IdleTime.QuadPart) / kUnitsPerSecond;
  }
  return times;
}

std::optional<double> present_load(const CpuSet& cpus) {
  return load_in_a_moment(read_cpu_times("/", cpus), cpus);
}

}  // namespace ort_runner
