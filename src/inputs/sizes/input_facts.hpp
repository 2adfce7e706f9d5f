#pragma once

#include "inputs/sizes/axes.hpp"
#include "rules/inference.hpp"

namespace ort_runner {

// The elements of small inputs, by the input's index, as far as they are settled.
using KnownValues = std::map<std::size_t, Literal>;

// Tells the forward pass about the inputs, at the table's sizes.
void describe_inputs(const Graph& graph, const std::vector<PlannedInput>& inputs,
                     const AxisTable& table, const KnownValues& known, Inference& inference);

// The input's data if it is small, by making it.
std::optional<Literal> small_values(const InputRecipe& recipe);

}  // namespace ort_runner
