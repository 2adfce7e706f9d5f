#pragma once

#include "core/signature.hpp"
#include "rules/inference.hpp"

namespace ort_runner {

// Counts what the graph defines, whichever algorithm a runtime picks for it. Products of constants
// are left out, since they are folded at load. `inference` must have run.
Work count_work(const Graph& graph, const Inference& inference);

}  // namespace ort_runner
