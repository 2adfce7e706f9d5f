#pragma once

#include <set>

#include "result/result.hpp"

// Between whole reports and the benchmarks of a suite.
namespace ort_runner {

// A suite's benchmarks. Any other report gives one, which is named after its first model.
Benchmarks benchmarks_of(Result result);

// Of any report but a suite's.
Measurement measurement_of(Result::Body body);

// As if it had been measured alone.
Result result_of(Benchmark benchmark);

// The names that --only chooses, or all if there is no pattern. A pattern is tried as a whole name,
// then with its wildcards, then as part of a name. Throws if one fits no name.
std::set<std::string> chosen_names(const Words& names, const Words& patterns);

}  // namespace ort_runner
