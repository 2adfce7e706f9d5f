#pragma once

#include "result/run.hpp"

// One run's memory against another's.
namespace ort_runner {

// Smaller changes are the allocator's.
inline constexpr std::uint64_t kLeastMemoryChange = 1 << 19;

struct MemoryChange {
  std::uint64_t before = 0;
  std::uint64_t after = 0;

  bool exceeds(double share) const;

  // Enough to be said, even without a gate.
  bool is_notable_growth() const;

  // "from 26.0 MiB to 89.0 MiB"
  std::string text() const;
};

// Of Memory::model_bytes() and of Memory::largest_need(). Empty unless both runs have the figure.
std::optional<MemoryChange> change_of_model_bytes(const Run& baseline, const Run& rival);
std::optional<MemoryChange> change_of_largest_need(const Run& baseline, const Run& rival);

}  // namespace ort_runner
