#pragma once

#include "inputs/loop/loop_plan.hpp"
#include "inputs/loop/stage_graph.hpp"

namespace ort_runner {

LoopPlan plan_stream(const StageGraph& stage, const Case& measured, std::uint64_t available_bytes,
                     std::vector<Warning>& warnings);

}  // namespace ort_runner
