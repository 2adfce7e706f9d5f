#pragma once

#include "cli/measuring.hpp"

namespace ort_runner {

Measured measure_accuracy(const Options& options, const OpenLab& open_lab);

}  // namespace ort_runner
