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

// With * or ? the pattern stands for the whole name, and otherwise for any part of it.
bool fits_pattern(std::string_view name, std::string_view pattern);

// Those that --only chooses; all without a pattern. One that is a name chooses no other. Throws if
// a pattern fits none.
std::set<std::string> chosen_names(const Words& names, const Words& patterns);

}  // namespace ort_runner
