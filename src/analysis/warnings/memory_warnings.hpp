#pragma once

#include <vector>

#include "result/record.hpp"

namespace ort_runner {

// Where the memory figures are off, or would surprise someone who knows the model's size.
std::vector<Warning> warnings_about_memory(const Record& record);

}  // namespace ort_runner
