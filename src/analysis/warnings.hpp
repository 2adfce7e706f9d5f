#pragma once

#include <vector>

#include "core/record.hpp"

namespace ort_runner {

// What a reader must know before believing this record's figures.
std::vector<Warning> warnings_about(const Record& record);

}  // namespace ort_runner
