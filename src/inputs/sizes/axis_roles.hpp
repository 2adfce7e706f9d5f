#pragma once

#include "inputs/sizes/input_facts.hpp"

namespace ort_runner {

// What each of the table's variables stands for: by the graph's use of it, else by its name, else
// by the shape of its input. The table has sizes that the graph accepts.
std::vector<AxisRole> find_roles(const Graph& graph, const std::vector<PlannedInput>& inputs,
                                 const AxisTable& table, const KnownValues& steering,
                                 Inference& inference);

}  // namespace ort_runner
