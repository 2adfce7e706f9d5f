#pragma once

#include "core/readings.hpp"

namespace ort_runner {

// The numbers below `count`, so that however many are taken from the start, they spread across the
// whole range: the middle, the quarters, the eighths and so on.
inline SetList spread_order(std::size_t count) {
  SetList order;
  std::vector<bool> is_taken(count);
  for (std::uint64_t step = 1; order.size() < count; ++step) {
    double place = 0;
    double bit = 0.5;
    for (std::uint64_t rest = step; rest > 0; rest /= 2, bit /= 2) place += rest % 2 == 1 ? bit : 0;
    const auto set = static_cast<std::size_t>(place * static_cast<double>(count));
    if (!is_taken[set]) order.push_back(set);
    is_taken[set] = true;
  }
  return order;
}

}  // namespace ort_runner
