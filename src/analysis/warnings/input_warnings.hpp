#pragma once

#include <vector>

#include "result/record.hpp"

namespace ort_runner {

// Whether the inputs may have kept the model from its real work.
std::vector<Warning> warnings_about_inputs(const Record& record);

}  // namespace ort_runner
