#pragma once

#include <optional>

#include "rules/inference.hpp"

namespace ort_runner {

struct PositionLimit {
  std::int64_t tokens = 0;
  std::string source;
};

// The fewest positions that a table or a fixed cache has. `inference` has run with `probe` tokens
// in all, which is far more than any of them holds. `positioned` says, by value, what was computed
// from an input of positions.
std::optional<PositionLimit> find_position_limit(const Graph& graph, const Inference& inference,
                                                 double probe,
                                                 const std::vector<std::int32_t>& positioned);

}  // namespace ort_runner
