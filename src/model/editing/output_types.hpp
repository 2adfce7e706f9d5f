#pragma once

#include "model/editing/stored_model.hpp"

namespace ort_runner {

// The element type of a node's output, from those of its inputs, for a file that does not state it.
ElementType output_type(const StoredModel& model, const StoredNode& node, std::size_t output);

inline bool is_real(ElementType type) {
  return element_kind(type) == ElementKind::kFloat && element_bits(type) >= 16;
}

}  // namespace ort_runner
