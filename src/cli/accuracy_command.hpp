#pragma once

#include "render/console.hpp"

namespace ort_runner {

// Returns the exit code.
int run_accuracy(const Options& options, Console& console);

}  // namespace ort_runner
