#pragma once

#include "core/record.hpp"

namespace ort_runner {

// Reads the model and plans its inputs, without a runtime. Throws if the case cannot be measured.
// With a baseline, it takes that record's inputs wherever the flags and the signature allow.
Record prepare(const Case& measured, const Record* baseline = nullptr);

}  // namespace ort_runner
