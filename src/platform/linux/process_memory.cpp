#include "platform/machine/process_memory.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/machine/proc_text.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {

namespace {

constexpr int kBionicDecayTime = -100;
constexpr int kBionicPurge = -101;

bool is_bionic() {
  static const bool kIsBionic = ::dlsym(RTLD_DEFAULT, "__system_property_get") != nullptr;
  return kIsBionic;
}

// Android 7 has no such call.
bool bionic_mallopt(int option, int value) {
  void* mallopt = ::dlsym(RTLD_DEFAULT, "mallopt");
  return mallopt != nullptr && reinterpret_cast<int (*)(int, int)>(mallopt)(option, value) == 1;
}

std::string proc_file(os::ProcessId process, const char* name) {
  return fmt::format("/proc/{}/{}", process ? std::to_string(*process) : "self", name);
}

// What mallinfo() returns, with counts of that type.
template <class Count>
std::uint64_t heap_in_use_by(void* mallinfo) {
  constexpr std::size_t kInOwnMappings = 4;
  constexpr std::size_t kInUse = 7;
  const auto counts = reinterpret_cast<std::array<Count, 10> (*)()>(mallinfo)();
  // Only glibc leaves the first out of the second.
  return std::uint64_t{counts[kInUse]} + (is_bionic() ? 0 : counts[kInOwnMappings]);
}

std::uint64_t heap_in_use() {
  if (void* newer = ::dlsym(RTLD_DEFAULT, "mallinfo2")) return heap_in_use_by<std::size_t>(newer);
  void* older = ::dlsym(RTLD_DEFAULT, "mallinfo");
  if (older == nullptr) return 0;
  return is_bionic() ? heap_in_use_by<std::size_t>(older) : heap_in_use_by<unsigned>(older);
}

}  // namespace

std::optional<MemoryLevel> memory_level(const MeteredProcess& process) {
  // In pages: all, the resident ones, and of those the ones in files.
  const std::string statm = read_text(proc_file(process.id, "statm")).value_or("");
  const auto columns = split(statm, ' ');
  if (columns.size() < 3) return std::nullopt;
  const std::uint64_t resident = leading_number(columns[1]).value_or(0);
  const std::uint64_t in_files = leading_number(columns[2]).value_or(0);
  const auto page = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  return MemoryLevel{(resident - std::min(resident, in_files)) * page,
                     process.id ? 0 : heap_in_use()};
}

void set_allocator_as_in_an_app() {
  if (is_bionic()) bionic_mallopt(kBionicDecayTime, 1);
}

void set_children_to_free_at_once(bool /*at_once*/) {}

bool return_free_heap() {
  if (is_bionic()) {
    if (bionic_mallopt(kBionicPurge, 0)) return true;
    // Before Android 10, only taking the delay away releases what it holds back.
    const bool is_returned = bionic_mallopt(kBionicDecayTime, 0);
    set_allocator_as_in_an_app();
    return is_returned;
  }
  void* trim = ::dlsym(RTLD_DEFAULT, "malloc_trim");
  if (trim != nullptr) reinterpret_cast<int (*)(std::size_t)>(trim)(0);
  return trim != nullptr;
}

std::optional<MemoryUsage> os::memory_usage(ProcessId process, const Words& model_files) {
  const auto smaps = read_text(proc_file(process, "smaps"));
  return smaps ? std::optional(parse_smaps(*smaps, model_files)) : std::nullopt;
}

std::optional<std::uint64_t> os::peak_memory(ProcessId process) {
  return find_kilobytes(read_text(proc_file(process, "status")).value_or(""), "VmHWM");
}

std::optional<os::Ballast> os::restart_peak(ProcessId process) {
  const Descriptor file(::open(proc_file(process, "clear_refs").c_str(), O_WRONLY | O_CLOEXEC));
  return file && write_all(file, "5") ? std::optional(Ballast()) : std::nullopt;
}

std::optional<std::int64_t> thread_count(const MeteredProcess& process) {
  const std::string status = read_text(proc_file(process.id, "status")).value_or("");
  return leading_number(find_field(status, "Threads").value_or(""));
}

}  // namespace ort_runner
