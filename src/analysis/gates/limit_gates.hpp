#pragma once

#include "result/run.hpp"

namespace ort_runner {

// The --max-... flags against one run's figures. A figure that is missing fails its gate.
std::vector<Gate> limit_gates(const Run& run, const Limits& limits);

}  // namespace ort_runner
