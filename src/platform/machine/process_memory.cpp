#include "platform/machine/process_memory.hpp"

#include <dlfcn.h>
#include <fcntl.h>

#include <filesystem>

#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/machine/proc_text.hpp"

namespace ort_runner {

namespace {

constexpr int kBionicDecayTime = -100;
constexpr int kBionicPurge = -101;

bool is_bionic() { return ::dlsym(RTLD_DEFAULT, "__system_property_get") != nullptr; }

// Android 7 has no such call.
bool bionic_mallopt(int option, int value) {
  void* mallopt = ::dlsym(RTLD_DEFAULT, "mallopt");
  return mallopt != nullptr && reinterpret_cast<int (*)(int, int)>(mallopt)(option, value) == 1;
}

std::string proc_file(const MeteredProcess& process, const char* name) {
  return fmt::format("/proc/{}/{}", process.id ? std::to_string(*process.id) : "self", name);
}

}  // namespace

void set_allocator_as_in_an_app() {
  if (is_bionic()) bionic_mallopt(kBionicDecayTime, 1);
}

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

void MemoryMeter::set_model_files(const std::vector<std::string>& paths) {
  model_files_.clear();
  for (const std::string& path : paths) {
    model_files_.push_back(std::filesystem::weakly_canonical(path));
  }
}

void MemoryMeter::reset_peak() {
  const Descriptor file(::open(proc_file(process_, "clear_refs").c_str(), O_WRONLY | O_CLOEXEC));
  peak_was_reset_ = file && write_all(file.get(), "5");
}

std::optional<MemoryUsage> MemoryMeter::read_usage() const {
  const auto smaps = read_text(proc_file(process_, "smaps"));
  return smaps ? std::optional(parse_smaps(*smaps, model_files_)) : std::nullopt;
}

std::optional<MemoryUsage> MemoryMeter::look() const {
  process_.trim_heap();
  return read_usage();
}

std::optional<MemorySnapshot> MemoryMeter::end_phase() {
  const auto peak = find_kilobytes(read_text(proc_file(process_, "status")).value_or(""), "VmHWM");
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
  const std::string status = read_text(proc_file(process, "status")).value_or("");
  return leading_number(find_field(status, "Threads").value_or(""));
}

}  // namespace ort_runner
