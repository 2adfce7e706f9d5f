#include "system/process_memory.hpp"

#include <dlfcn.h>
#include <fcntl.h>

#include <filesystem>

#include "core/text.hpp"
#include "system/file.hpp"
#include "system/proc_text.hpp"

namespace ort_runner {

// Each C library has its own call, and old Android versions have none.
bool return_free_heap() {
  if (void* glibc_trim = ::dlsym(RTLD_DEFAULT, "malloc_trim")) {
    reinterpret_cast<int (*)(std::size_t)>(glibc_trim)(0);
    return true;
  }
  constexpr int kBionicPurge = -101;
  void* mallopt = ::dlsym(RTLD_DEFAULT, "mallopt");
  return mallopt != nullptr && reinterpret_cast<int (*)(int, int)>(mallopt)(kBionicPurge, 0) == 1;
}

void MemoryMeter::set_model_files(const std::vector<std::string>& paths) {
  model_files_.clear();
  for (const std::string& path : paths) {
    model_files_.push_back(std::filesystem::weakly_canonical(path));
  }
}

void MemoryMeter::reset_peak() {
  const std::string path = process_.proc_folder + "/clear_refs";
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  peak_was_reset_ = file && write_all(file.get(), "5");
}

std::optional<MemorySnapshot> MemoryMeter::end_phase() {
  const auto peak =
      find_kilobytes(read_text(process_.proc_folder + "/status").value_or(""), "VmHWM");
  const auto read_usage = [&]() -> std::optional<MemoryUsage> {
    const auto smaps = read_text(process_.proc_folder + "/smaps");
    return smaps ? std::optional(parse_smaps(*smaps, model_files_)) : std::nullopt;
  };
  const auto held = read_usage();
  const bool heap_returned = process_.trim_heap();
  const auto trimmed = read_usage();
  if (!peak || !held || !trimmed) return std::nullopt;
  const MemorySnapshot snapshot{*held, *trimmed, heap_returned, *peak, peak_was_reset_};
  // The reading itself used heap, which the next phase must not be charged for.
  process_.trim_heap();
  reset_peak();
  return snapshot;
}

std::optional<std::int64_t> thread_count(const MeteredProcess& process) {
  const std::string status = read_text(process.proc_folder + "/status").value_or("");
  return leading_number(find_field(status, "Threads").value_or(""));
}

}  // namespace ort_runner
