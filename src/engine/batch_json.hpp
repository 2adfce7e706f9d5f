#pragma once

#include "core/json.hpp"
#include "engine/engine.hpp"

// A batch and its cost travel to a worker, and from there to Python, in the same form.
namespace ort_runner {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Batch, warmup, iterations, duration_s, timeout_s, callers,
                                   first_turn, turn_length, period_s, first_due_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Usage, seconds, cpu_seconds, voluntary_switches,
                                   involuntary_switches, minor_faults, major_faults)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BatchCost, measured, warmup_cpu_seconds)

}  // namespace ort_runner
