#pragma once

#include "model/nested_graph.hpp"

namespace ort_runner {

// The lowest precision that a model computes its outputs in. What no output depends on does not
// count, nor do a few stray weights among many.
Precision lowest_precision(const NestedGraph& main, const Functions& functions,
                           const std::vector<ValueInfo>& inputs);

}  // namespace ort_runner
