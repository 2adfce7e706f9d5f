#pragma once

#include "result/record.hpp"
#include "result/run.hpp"

namespace ort_runner {

// All that a report says about one case, with its gates applied.
Run run_of(const Record& record);

}  // namespace ort_runner
