#pragma once

#include <cstdint>
#include <optional>

#include "result/record.hpp"

namespace ort_runner {

using Bytes = std::optional<std::uint64_t>;

// A figure is empty where a snapshot that it needs is missing.
struct MemoryFigures {
  Bytes weights_pss;
  Bytes weights_private_dirty;
  Bytes weights_mapped;
  Bytes weights_mapped_resident;
  Bytes working_set_pss;
  Bytes working_set_private_dirty;
  Bytes working_set_peak;
  Bytes inputs;
  Bytes runtime;
  Bytes allocator_slack;
  Bytes load_peak;
  Bytes peak_rss;
};

MemoryFigures attribute_memory(const MemorySnapshots& snapshots);

// The most that the tensors of inferences held in the arena at once, by the runtime's own count.
// Empty if it does not tell, or if loading held more.
Bytes arena_tensor_peak(const Record& record);

}  // namespace ort_runner
