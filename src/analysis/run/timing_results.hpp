#pragma once

#include "result/record.hpp"
#include "result/run.hpp"

namespace ort_runner {

// Fills in the parts of a run that come from the samples.
void add_timing(const Record& record, Run& run);

// The way back: the samples and the usage of each process that finished. Throws
// if the counts in a saved report disagree.
std::vector<ProcessRecord> processes_of(const Run& run);

}  // namespace ort_runner
