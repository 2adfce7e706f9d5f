#pragma once

#include <cstdint>

#include "rules/inference.hpp"

// Estimates, from the graph alone, that keep a size of our choosing within the device's memory.
namespace ort_runner {

// The most bytes that the inputs, the nodes' results and a kernel's scratch hold at one time. A
// value whose shape is not known counts as its largest operand. `inference` must have run.
double peak_tensor_bytes(const Graph& graph, const Inference& inference);

// How much of that a typical size may add, with this much memory free before the model is loaded.
double room_for_typical_sizes(const Graph& graph, std::uint64_t available_bytes);

}  // namespace ort_runner
