#pragma once

#include "result/record.hpp"
#include "result/run.hpp"

namespace ort_runner {

// Sets the run's generations and stages. It needs the run's memory and timing.
void add_generations(const Record& record, Run& run);

}  // namespace ort_runner
