#pragma once

#include "experiment/process.hpp"

namespace ort_runner {

// Without an arena, one process says little about the next one's peak. So a run with a memory gate
// gets untimed ones as well. A failure or an interrupt ends up in the record.
void add_memory_processes(Record& record, const Lab& lab);

}  // namespace ort_runner
