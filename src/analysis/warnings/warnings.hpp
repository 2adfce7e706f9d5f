#pragma once

#include <vector>

#include "result/record.hpp"

namespace ort_runner {

// QNN leaves the quantising of inputs and outputs to the CPU by design, which is no fallback.
bool converts_only_ends_on_cpu(const Record& record);

// What a reader must know before believing this record's figures.
std::vector<Warning> warnings_about(const Record& record);

}  // namespace ort_runner
