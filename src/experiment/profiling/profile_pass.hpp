#pragma once

#include "experiment/lab.hpp"
#include "result/record.hpp"

namespace ort_runner {

// In a process of its own. A generation's prompt, steps and other stages each get a profile.
void take_profile(Record& record, const Lab& lab);

}  // namespace ort_runner
