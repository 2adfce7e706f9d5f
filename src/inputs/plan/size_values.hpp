#pragma once

#include "inputs/sizes/input_facts.hpp"

namespace ort_runner {

// Marks each generated number, or short list, that sets a shape which the graph leaves open.
void mark_size_guesses(const Graph& graph, const AxisTable& sizes,
                       const std::vector<bool>& is_given, std::vector<PlannedInput>& inputs);

}  // namespace ort_runner
