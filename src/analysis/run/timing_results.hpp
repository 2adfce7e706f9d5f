#pragma once

#include "result/record.hpp"
#include "result/run.hpp"

namespace ort_runner {

// Fills in the parts of a run that come from the samples.
void add_timing(const Record& record, Run& run);

// The least CPU time that this system counts finely enough.
double fewest_cpu_seconds(const DeviceInfo& device);

// Per inference. Empty where the system's count is too coarse for so short a time.
Reading<double> cpu_ms_of(const Usage& usage, double inferences, const DeviceInfo& device);

// The way back: the samples and the usage of each process that finished. Throws
// if the counts in a saved report disagree.
std::vector<ProcessRecord> processes_of(const Run& run);

}  // namespace ort_runner
