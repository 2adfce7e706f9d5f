#pragma once

#include "result/result.hpp"

// Between whole reports and the benchmarks of a suite.
namespace ort_runner {

// A suite's own. Any other report gives one, which is named after its first model.
Benchmarks benchmarks_of(Result result);

// As if it had been measured alone.
Result result_of(Benchmark benchmark);

}  // namespace ort_runner
