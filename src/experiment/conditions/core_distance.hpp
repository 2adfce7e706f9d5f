#pragma once

#include "experiment/lab.hpp"
#include "result/record.hpp"

// The readings that analysis/comparing/moved_cores.hpp judges by.
namespace ort_runner {

// Between two processes of a run.
void read_core_distance(Record& record);

// After the last one.
void add_one_thread_processes(Record& record, const Lab& lab);

}  // namespace ort_runner
