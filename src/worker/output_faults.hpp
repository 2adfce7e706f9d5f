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

// Adds the NaN and infinities that one call of a stream gave in one output to those before it.
void add_streamed_fault(const std::string& output, ElementType type, std::span<const char> bytes,
                        std::int64_t call, std::vector<OutputFault>& faults);

}  // namespace ort_runner
