#pragma once

#include <span>
#include <utility>

#include "core/tensor.hpp"

namespace ort_runner {

// The height and the width of the first of these inputs that is a picture, with its channels first
// or last. Without one, both are 1.
inline std::pair<double, double> picture_size_in(std::span<const Shape> inputs) {
  for (const Shape& shape : inputs) {
    if (shape.size() != 3 && shape.size() != 4) continue;
    const auto sizes = std::span(shape).last(3);
    if (sizes[0] > 4 && sizes[2] > 4) continue;
    const std::size_t first = sizes[2] < sizes[0] ? 0 : 1;
    return {static_cast<double>(sizes[first]), static_cast<double>(sizes[first + 1])};
  }
  return {1, 1};
}

}  // namespace ort_runner
