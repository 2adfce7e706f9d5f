#pragma once

#include "spec/input_plan.hpp"

namespace ort_runner {

// What a data set is called: by the sizes that set it apart, or else by its files or its folder of
// ONNX test data. Empty for one that is simply generated.
std::optional<std::string> data_set_source(const InputPlan& plan, std::size_t set);

}  // namespace ort_runner
