#include "platform/machine/device.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "platform/machine/cpus.hpp"
#include "platform/machine/emulation.hpp"
#include "platform/machine/sensors.hpp"
#include "platform/shared_library.hpp"
#include "platform/system_calls.hpp"
#include "platform/windows/win32.hpp"

namespace ort_runner {
namespace {

constexpr const wchar_t* kVersionKey = LR"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)";

std::optional<std::string> registry_text(const wchar_t* key, const wchar_t* name) {
  std::array<wchar_t, 256> value{};
  DWORD size = sizeof value;
  if (::RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, nullptr, value.data(), &size) !=
      ERROR_SUCCESS) {
    return std::nullopt;
  }
  const std::string text(trim(os::narrowed(value.data())));
  return text.empty() ? std::nullopt : std::optional(text);
}

// Unlike GetVersionEx(), it does not go by the program's manifest.
OSVERSIONINFOW windows_version() {
  OSVERSIONINFOW version{sizeof version};
  os::optional_call<LONG WINAPI(OSVERSIONINFOW*)>(L"ntdll.dll", "RtlGetVersion")(&version);
  return version;
}

std::optional<std::string> os_name(DWORD build) {
  constexpr DWORD kFirstOfWindows11 = 22'000;  // whose registry still says 10
  auto name = registry_text(kVersionKey, L"ProductName");
  if (!name) return name;
  if (name->starts_with("Windows 10") && build >= kFirstOfWindows11) name->replace(8, 2, "11");
  const auto update = registry_text(kVersionKey, L"DisplayVersion");
  return update ? *name + " " + *update : *name;
}

// The first result says "not translated" for an x64 program on ARM, so only the second tells.
std::string machine_architecture() {
  USHORT translated = 0;
  USHORT machine = 0;
  ::IsWow64Process2(::GetCurrentProcess(), &translated, &machine);
  if (machine == IMAGE_FILE_MACHINE_ARM64) return "aarch64";
  return machine == IMAGE_FILE_MACHINE_AMD64 ? "x86-64" : "";
}

MEMORYSTATUSEX memory_status() {
  MEMORYSTATUSEX status{sizeof status};
  ::GlobalMemoryStatusEx(&status);
  return status;
}

// A mask covers one group of 64 CPUs at most. Unless it was narrowed, threads go to every group.
bool is_confined() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  return ::GetProcessAffinityMask(::GetCurrentProcess(), &own, &all) != FALSE && own != all;
}

}  // namespace

DeviceInfo os::describe_system() {
  const OSVERSIONINFOW version = windows_version();
  const std::string program = file_architecture(own_executable().string()).value_or("");
  const std::int64_t cpus = ::GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
  const bool is_wine = optional_call<void()>(L"ntdll.dll", "wine_get_version") != nullptr;
  return {.name = registry_text(LR"(HARDWARE\DESCRIPTION\System\BIOS)", L"SystemProductName"),
          .os = os_name(version.dwBuildNumber),
          .cpu = registry_text(LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                               L"ProcessorNameString"),
          .kernel = fmt::format("Windows {}.{}.{}", version.dwMajorVersion, version.dwMinorVersion,
                                version.dwBuildNumber),
          .architecture = program == "x86-64" ? "x86_64" : program,
          .logical_cpus = cpus,
          .usable_cpus = is_confined() ? std::ssize(allowed_cpus()) : cpus,
          .memory_bytes = memory_status().ullTotalPhys,
          .emulation = find_emulation({.program_architecture = program,
                                       .machine_architecture = machine_architecture(),
                                       .is_wine = is_wine}),
          .has_proc_files = false,
          .counts_switches_and_faults = false,
          .cpu_time_step_s = 1.0 / 64};
}

// The second is what this process may still commit.
std::uint64_t available_memory() {
  const MEMORYSTATUSEX status = memory_status();
  return std::min(status.ullAvailPhys, status.ullAvailPageFile);
}

std::optional<Battery> read_battery(const std::filesystem::path& /*root*/) {
  constexpr BYTE kCharging = 8;
  constexpr BYTE kNoBattery = 128;  // which "unknown" includes
  SYSTEM_POWER_STATUS power{};
  if (::GetSystemPowerStatus(&power) == FALSE || (power.BatteryFlag & kNoBattery) != 0 ||
      power.BatteryLifePercent > 100) {
    return std::nullopt;
  }
  Battery battery{power.BatteryLifePercent, "unknown"};
  if (power.ACLineStatus == 0) battery.status = "discharging";
  if (power.ACLineStatus == 1) battery.status = battery.percent == 100 ? "full" : "not charging";
  if ((power.BatteryFlag & kCharging) != 0) battery.status = "charging";
  return battery;
}

}  // namespace ort_runner
