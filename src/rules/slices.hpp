#pragma once

#include "rules/facts.hpp"

namespace ort_runner {

// What a Slice takes along one axis.
struct AxisSlice {
  std::size_t axis = 0;
  double first = kNotKnown;
  double step = kNotKnown;
  Quantity count;
};

// Empty if it is not known which axes are sliced.
std::optional<std::vector<AxisSlice>> slices_of(const NodeView& slice);

}  // namespace ort_runner
