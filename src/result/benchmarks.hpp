#pragma once

#include <set>

#include "result/result.hpp"

// Between whole reports and the benchmarks of a suite.
namespace ort_runner {

// A suite's own. Any other report gives one, which is named after its first model.
Benchmarks benchmarks_of(Result result);

// Of any report but a suite's.
Measurement measurement_of(Result::Body body);

// As if it had been measured alone.
Result result_of(Benchmark benchmark);

// Those that --only chooses; all without a pattern. A pattern is a name, or else has wildcards, or
// else is a part of names. Throws if one fits none.
std::set<std::string> chosen_names(const Words& names, const Words& patterns);

}  // namespace ort_runner
