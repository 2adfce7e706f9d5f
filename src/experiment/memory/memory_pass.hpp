#pragma once

#include "analysis/run/memory_need.hpp"
#include "experiment/process.hpp"

namespace ort_runner {

// A verdict on memory rests on as many calls as a run has by default, if they fit in this time.
// Outside an arena, freed heap can begin to pile up after dozens of calls.
inline constexpr std::int64_t kCallsForAVerdict = 100;
inline constexpr double kSecondsForAVerdictInAnArena = 0.5;
inline constexpr double kSecondsForAVerdictOnTheHeap = 10;

bool has_memory_gate(const Case& measured, const Lab& lab);

// The readings of a process that has taken its samples, and the untimed calls that they need.
class MemoryPass {
 public:
  // `is_judged` says that a gate or a comparison rests on this process, which is worth more calls.
  MemoryPass(Process& process, const Plan& plan, const Lab& lab, bool is_judged)
      : process_(process), plan_(plan), lab_(lab), is_judged_(is_judged) {}

  // For a process that has also held this program's copies of samples and outputs: the peak starts
  // again, and plain calls stand in for those that it made.
  void forget_peak();

  // Of all calls so far. The last call's outputs stay.
  void read_all_calls();

  // Runs each data set once more, from a trimmed heap.
  void read_one_call();

  // Goes on calling for as long as memory grows. For a gate, it also looks for growth that the
  // calls so far were too few to show.
  void follow(bool is_gated);

 private:
  std::int64_t call(std::int64_t count, double seconds);
  std::optional<MemoryStretch> stretch(std::int64_t count, double seconds);
  std::optional<MemoryLevel> level_at(const std::optional<MemorySnapshot>& snapshot) const;

  Process& process_;
  const Plan& plan_;
  const Lab& lab_;
  bool is_judged_;
  std::int64_t calls_ = std::ssize(process_.record.warmup) + std::ssize(process_.record.samples);
  std::optional<std::uint64_t> rise_;  // since the warm-up
  std::optional<MemoryLevel> level_;   // at the end of the last stretch
};

}  // namespace ort_runner
