#pragma once

#include <span>
#include <vector>

#include "core/readings.hpp"
#include "core/tensor.hpp"

namespace ort_runner {

// Adds the faults in one inference's `tensors`, unless their output has one already. A name in
// `outputs` that has no tensor is an empty output.
void add_faults(std::span<const std::string> outputs, std::span<const NamedTensor> tensors,
                std::vector<OutputFault>& faults);

}  // namespace ort_runner
