#pragma once

#include <array>

#include "rules/inference.hpp"

// What the graph does along each open axis of its inputs.
namespace ort_runner {

enum class AxisUse : std::uint8_t {
  kNone,
  kBatch,    // of a recurrent layer
  kWindow,   // a window slides along it alone
  kPlane,    // ...along it and one other open axis
  kPatches,  // a plane that is cut into large tiles
  kVolume,
  kSteps,   // a layer is applied at each position
  kLookup,  // each position picks a row of a table
  kCache,   // new keys or values are appended to it
};

struct AxisUsage {
  AxisUse use = AxisUse::kNone;  // the one nearest to the input
  bool ends_pooled = false;      // the last node that sees the axis averages it away
  bool is_mixed = false;         // its positions meet, as those of a batch never do
};

// By the bit in Quantity::variables.
using AxisUsages = std::array<AxisUsage, std::numeric_limits<std::uint64_t>::digits>;

// `leading` has the bits of the axes that come first in an input. `inference` must have run.
AxisUsages find_axis_uses(const Graph& graph, const Inference& inference, std::uint64_t leading);

}  // namespace ort_runner
