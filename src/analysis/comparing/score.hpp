#pragma once

#include "analysis/statistics/ratio.hpp"
#include "result/record.hpp"

// The one scorer, for a process that has just run and for one in a saved report.
namespace ort_runner {

// Less is better. Empty if the process lacks what it takes. `shapes` is 1 without a cycle.
std::optional<double> log_score(const ProcessRecord& process, std::size_t shapes,
                                Objective objective);

}  // namespace ort_runner
