#pragma once

#include "result/comparison.hpp"

namespace ort_runner {

// Statements that give an app the session options of this run.
SessionCode session_code(const Config& config);

}  // namespace ort_runner
