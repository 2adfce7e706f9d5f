#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Lasting changes of level in a series whose noise may have any shape.
namespace ort_runner {

// What a level needs, on each side of a step.
inline constexpr std::size_t kFewestAtALevel = 3;

struct LeastStep {
  double share = 0;
  double amount = 0;
};

struct LevelStep {
  std::size_t at = 0;  // the first value of the new level
  double before = 0;
  double after = 0;
  std::size_t from = at - 1;  // the last value of the old level: further back, in a drift
};

// In order. The time is linear in the number of values.
std::vector<LevelStep> find_steps(std::span<const double> values, LeastStep least);

}  // namespace ort_runner
