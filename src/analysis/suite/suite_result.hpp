#pragma once

#include "analysis/suite/baseline.hpp"
#include "result/record.hpp"

namespace ort_runner {

// Works out the suite's outcome from its benchmarks, of which it needs at least one. `names` are
// those of all benchmarks in its file, measured or not.
void finish_suite(Suite& suite, const std::optional<Baseline>& baseline, const Words& names,
                  const std::optional<Failure>& interrupt);

// Works out only its gates and its conclusion.
void conclude(Suite& suite);

}  // namespace ort_runner
