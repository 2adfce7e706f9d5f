#include "platform/machine/process_memory.hpp"

#include <dlfcn.h>
#include <libproc.h>
#include <malloc/malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

pid_t pid_of(os::ProcessId process) { return process ? static_cast<pid_t>(*process) : ::getpid(); }

std::optional<rusage_info_v4> ledger_of(os::ProcessId process) {
  rusage_info_v4 ledger{};
  auto* const buffer = reinterpret_cast<rusage_info_t*>(&ledger);
  if (::proc_pid_rusage(pid_of(process), RUSAGE_INFO_V4, buffer) != 0) return std::nullopt;
  return ledger;
}

// Their clean pages are no part of the footprint.
void add_model_files(pid_t pid, const Words& paths, MemoryUsage& usage) {
  std::vector<struct stat> files;
  for (const std::string& path : paths) {
    if (struct stat file{}; ::stat(path.c_str(), &file) == 0) files.push_back(file);
  }
  proc_regionwithpathinfo region{};
  const proc_regioninfo& range = region.prp_prinfo;
  const vinfo_stat& mapped = region.prp_vip.vip_vi.vi_stat;
  const auto is_mapped = [&](const struct stat& file) {
    return file.st_ino == mapped.vst_ino && file.st_size == mapped.vst_size;
  };
  // Each call gives the first region that ends after the address.
  while (!files.empty() &&
         ::proc_pidinfo(pid, PROC_PIDREGIONPATHINFO, range.pri_address + range.pri_size, &region,
                        sizeof region) == sizeof region &&
         range.pri_size > 0) {
    if (std::ranges::none_of(files, is_mapped)) continue;
    usage.model_file_mapped += range.pri_size;
    usage.model_file_rss += std::uint64_t{range.pri_pages_resident} * ::getpagesize();
  }
  usage.model_file_pss = usage.model_file_rss;
}

// The allocator keeps large freed blocks, and not every version gives them up when asked.
bool returns_large_blocks() {
  constexpr std::size_t kBlock = std::size_t{8} << 20;
  const auto footprint = [] { return ledger_of({}).value_or(rusage_info_v4()).ri_phys_footprint; };
  auto* const block = static_cast<char*>(std::malloc(kBlock));
  if (block == nullptr) return false;
  volatile char* const bytes = block;
  for (std::size_t at = 0; at < kBlock; at += 4096) bytes[at] = 1;
  const std::uint64_t holding = footprint();
  std::free(block);
  ::malloc_zone_pressure_relief(nullptr, 0);
  return footprint() + (kBlock / 2) < holding;
}

}  // namespace

std::optional<MemoryLevel> memory_level(const MeteredProcess& process) {
  const auto ledger = ledger_of(process.id);
  if (!ledger) return std::nullopt;
  malloc_statistics_t heap{};
  if (!process.id) ::malloc_zone_statistics(nullptr, &heap);
  return MemoryLevel{ledger->ri_phys_footprint, heap.size_in_use};
}

void set_allocator_as_in_an_app() {}

void set_children_to_free_at_once(bool at_once) {
  constexpr const char* kVariable = "MallocLargeCache";
  static const bool kIsTheUsers = std::getenv(kVariable) != nullptr;
  if (kIsTheUsers) return;
  if (at_once) {
    ::setenv(kVariable, "0", 1);
  } else {
    ::unsetenv(kVariable);
  }
}

bool return_free_heap() {
  static const bool kWorks = returns_large_blocks();
  ::malloc_zone_pressure_relief(nullptr, 0);
  return kWorks;
}

std::optional<MemoryUsage> os::memory_usage(ProcessId process, const Words& model_files) {
  const auto ledger = ledger_of(process);
  if (!ledger) return std::nullopt;
  const std::uint64_t footprint = ledger->ri_phys_footprint;
  MemoryUsage usage{footprint, footprint, footprint};
  add_model_files(pid_of(process), model_files, usage);
  return usage;
}

std::optional<std::uint64_t> os::peak_memory(ProcessId process) {
  const auto ledger = ledger_of(process);
  if (!ledger) return std::nullopt;
  const std::uint64_t since_reset = ledger->ri_interval_max_phys_footprint;
  return since_reset > 0 ? since_reset : ledger->ri_lifetime_max_phys_footprint;
}

// The system's library exports the call, but no public header declares it.
std::optional<os::Ballast> os::restart_peak(ProcessId process) {
  void* reset = ::dlsym(RTLD_DEFAULT, "proc_reset_footprint_interval");
  if (reset == nullptr || reinterpret_cast<int (*)(pid_t)>(reset)(pid_of(process)) != 0)
    return std::nullopt;
  const auto ledger = ledger_of(process);
  if (!ledger || ledger->ri_interval_max_phys_footprint == 0) return std::nullopt;
  return Ballast();
}

std::optional<std::int64_t> thread_count(const MeteredProcess& process) {
  proc_taskinfo task{};
  if (::proc_pidinfo(pid_of(process.id), PROC_PIDTASKINFO, 0, &task, sizeof task) != sizeof task)
    return std::nullopt;
  return task.pti_threadnum;
}

}  // namespace ort_runner
