#pragma once

#include "result/record.hpp"
#include "result/run.hpp"

namespace ort_runner {

// All that a report says about one case, with its gates applied.
Run run_of(const Record& record);

// Who is responsible for how much of a process's memory.
Memory memory_of(const ProcessRecord& process);

// Runtime, weights and the working set's peak together.
std::optional<std::uint64_t> footprint_of(const ProcessRecord& process);

}  // namespace ort_runner
