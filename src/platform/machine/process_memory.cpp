#include "platform/machine/process_memory.hpp"

#include <algorithm>
#include <filesystem>

#include "platform/system.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {

void MemoryMeter::set_model_files(const std::vector<std::string>& paths) {
  model_files_.clear();
  for (const std::string& path : paths) {
    std::error_code unknown;  // some drives of Windows have no canonical paths
    const auto real = std::filesystem::weakly_canonical(path, unknown);
    model_files_.push_back(unknown ? path : real.string());
  }
}

void MemoryMeter::reset_peak() {
  ballast_.reset();
  const auto ballast = is_in_use_ ? os::restart_peak(process_.id) : std::nullopt;
  peak_was_reset_ = ballast.has_value();
  ballast_bytes_ = ballast ? ballast->bytes : 0;
  if (ballast) ballast_ = ballast->memory;
}

std::optional<std::uint64_t> MemoryMeter::take_peak() {
  const auto mark = os::peak_memory(process_.id);
  const std::uint64_t ballast = std::exchange(ballast_bytes_, 0);
  ballast_.reset();
  if (!mark) return std::nullopt;
  if (ballast > 0) raised_mark_ = *mark;
  // A mark that an earlier phase's ballast raised says nothing of this one.
  if (!peak_was_reset_ && *mark <= raised_mark_) return 0;
  return *mark - std::min(*mark, ballast);
}

std::optional<MemoryUsage> MemoryMeter::look() const {
  process_.trim_heap();
  return os::memory_usage(process_.id, model_files_);
}

std::optional<MemorySnapshot> MemoryMeter::end_phase() {
  is_in_use_ = true;
  const auto peak = take_peak();
  const auto held = os::memory_usage(process_.id, model_files_);
  const bool heap_returned = process_.trim_heap();
  const auto trimmed = os::memory_usage(process_.id, model_files_);
  const bool was_reset = std::exchange(peak_was_reset_, false);
  if (!peak || !held || !trimmed) return std::nullopt;
  // The reading itself used heap, which the next phase must not be charged for.
  process_.trim_heap();
  if (kThisSystem.resets_peak_memory) reset_peak();
  return MemorySnapshot{*held, *trimmed, heap_returned, *peak, was_reset, kThisSystem.memory_terms};
}

}  // namespace ort_runner
