#pragma once

#include "analysis/suite/baseline.hpp"
#include "result/record.hpp"

namespace ort_runner {

// All that follows from its benchmarks, of which it has one at least. `names` are all in its file,
// whether they were measured or not.
void finish_suite(Suite& suite, const std::optional<Baseline>& baseline, const Words& names,
                  const std::optional<Failure>& interrupt);

// Its gates and its conclusion alone.
void conclude(Suite& suite);

}  // namespace ort_runner
