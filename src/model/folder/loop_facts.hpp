#pragma once

#include "spec/model_set.hpp"

namespace ort_runner {

// From the stages' metadata, and the configuration files around the last one.
LoopFacts read_loop_facts(const std::vector<StageModel>& stages);

}  // namespace ort_runner
