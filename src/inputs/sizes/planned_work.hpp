#pragma once

#include "core/signature.hpp"
#include "model/graph.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

// What the graph computes for the plan's first data set.
Work planned_work(const Graph& graph, const InputPlan& plan);

}  // namespace ort_runner
