#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/readings.hpp"

namespace ort_runner {

// Android lets an app's allocator keep freed pages for a second. A program started from a shell
// returns them at once, and would pay for their page faults in every inference.
void set_allocator_as_in_an_app();

// From macOS 26 on, a process keeps large freed blocks whatever it is asked, unless it was started
// not to. That makes each such block dearer. It applies to the processes that are started next.
void set_children_to_free_at_once(bool at_once);

// Returns false where the C library has no call for it.
bool return_free_heap();

// This process, unless told otherwise.
struct MeteredProcess {
  std::optional<std::int64_t> id;
  std::function<bool()> trim_heap = return_free_heap;
};

// Takes microseconds and changes nothing, so it may come between two calls of a warm-up. It knows
// no arena, and only this process's heap.
std::optional<MemoryLevel> memory_level(const MeteredProcess& process);

// Divides a process's life into phases and reads its memory at the end of each.
class MemoryMeter {
 public:
  void set_process(MeteredProcess process) { process_ = std::move(process); }

  // Pages mapped from these files count as the model's.
  void set_model_files(const std::vector<std::string>& paths);

  // Makes the next snapshot's peak start from the present size, once there has been a snapshot.
  // On Windows that takes memory until then, so no timed work may come between.
  void reset_peak();

  // Returns free heap to the system, so it must stay away from timed work. Empty if the
  // system does not tell.
  std::optional<MemorySnapshot> end_phase();

  std::optional<MemoryLevel> level() const { return memory_level(process_); }
  void trim_heap() const { process_.trim_heap(); }

  // After returning free heap, within a phase.
  std::optional<MemoryUsage> look() const;

 private:
  std::optional<std::uint64_t> take_peak();

  MeteredProcess process_;
  std::vector<std::string> model_files_;
  bool is_in_use_ = false;
  bool peak_was_reset_ = false;
  std::shared_ptr<void> ballast_;
  std::uint64_t ballast_bytes_ = 0;
  std::uint64_t raised_mark_ = 0;
};

std::optional<std::int64_t> thread_count(const MeteredProcess& process = {});

}  // namespace ort_runner
