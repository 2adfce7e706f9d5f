#pragma once

#include <vector>

#include "result/record.hpp"

namespace ort_runner {

// Names the flags that the chosen engine leaves without effect. Throws for those without which the
// run would not be the one that was asked for.
std::vector<Warning> check_engine(const Case& measured, const ModelInfo& model);

}  // namespace ort_runner
