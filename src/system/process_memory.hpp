#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/record.hpp"

namespace ort_runner {

// Divides this process's life into phases and reads its memory at the end of each.
class MemoryMeter {
 public:
  // Pages mapped from these files count as the model's.
  void set_model_files(const std::vector<std::string>& paths);

  // Makes the next snapshot's peak start from the present size.
  void reset_peak();

  // Returns free heap to the system, so it must stay away from timed work. Empty if /proc
  // cannot be read.
  std::optional<MemorySnapshot> end_phase();

 private:
  std::vector<std::string> model_files_;
  bool peak_was_reset_ = false;
};

std::optional<std::int64_t> own_thread_count();

}  // namespace ort_runner
