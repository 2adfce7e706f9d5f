#pragma once

#include <vector>

#include "spec/input_plan.hpp"

namespace ort_runner {

// Reads or generates the data of one call.
DataSet make_inputs(const std::vector<InputRecipe>& recipes);

// Covers all its tensors. A string is hashed with a zero byte after it.
std::string content_hash_of(const NamedTensor& input);

}  // namespace ort_runner
