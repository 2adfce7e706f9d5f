#pragma once

#include <span>

#include "result/history.hpp"
#include "result/suite.hpp"

// All that a report records beside its figures, and that could explain a change in them.
namespace ort_runner {

// A setting at its default is absent, and so is anything else that is not known.
using RunFacts = std::map<std::pair<Area, std::string>, std::string>;

// Of one of its runs.
RunFacts facts_of(const Benchmark& benchmark, const Run& run);

std::vector<OtherChange> changes_between(const RunFacts& before, const RunFacts& after);

// What is never quite the same twice: other load, temperature, frequency and throttling.
using Gauges = std::array<std::optional<double>, 4>;

Gauges gauges_of(const Run& run);

// Those that lie clearly apart in two stretches of runs.
std::vector<OtherChange> changes_between(std::span<const Gauges> before,
                                         std::span<const Gauges> after);

}  // namespace ort_runner
