#pragma once

#include <vector>

#include "result/record.hpp"

namespace ort_runner {

// Only what the record has evidence for.
std::vector<Advice> advice_about(const Record& record);

}  // namespace ort_runner
