#pragma once

#include <deque>

#include "inputs/loop/loop_plan.hpp"
#include "inputs/loop/stage_graph.hpp"

namespace ort_runner {

// There is a graph for each of the set's stages.
LoopPlan plan_generation(const ModelSet& models, const std::deque<StageGraph>& graphs,
                         const Case& measured, std::uint64_t available_bytes,
                         std::vector<Warning>& warnings);

LoopPlan plan_stream(const StageGraph& stage, const Case& measured, std::uint64_t available_bytes,
                     std::vector<Warning>& warnings);

}  // namespace ort_runner
