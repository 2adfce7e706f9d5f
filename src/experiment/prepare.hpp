#pragma once

#include "core/record.hpp"

namespace ort_runner {

// Reads the model and plans its inputs, without a runtime. Throws if the case cannot be measured.
Record prepare(const Case& measured);

}  // namespace ort_runner
