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

struct Growth {
  MemoryChange change;  // of the figure that decided
  GateOutcome outcome = GateOutcome::kPassed;
  bool is_of_largest_need = false;
  bool is_of_one_call = false;
  std::string_view remark;  // why the outcome is not what the two figures suggest
};

// Whether the rival takes over that share more. Empty unless both runs have a reading.
std::optional<Growth> judge_growth(const Run& baseline, const Run& rival, double allowed);

// Of Memory::model_bytes(). Empty unless both runs have it, and where a rise is not shown to be the
// model's.
std::optional<MemoryChange> change_of_need(const Run& baseline, const Run& rival);

}  // namespace ort_runner
