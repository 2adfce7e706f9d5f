#pragma once

#include "result/explanation.hpp"
#include "result/record.hpp"

namespace ort_runner {

// Who is responsible for how much of a process's memory.
Memory memory_of(const ProcessRecord& process);

// Runtime, weights and the working set's peak together.
std::optional<std::uint64_t> footprint_of(const ProcessRecord& process);

}  // namespace ort_runner
