#pragma once

#include <span>

#include "result/history.hpp"

// All that a report records beside its figures, and that could explain a change in them.
namespace ort_runner {

// A setting at its default is absent, and so is anything else that is not known.
using Facts = std::map<std::pair<Area, std::string>, std::string>;

Facts facts_of(const Run& run);

std::vector<OtherChange> changes_between(const Facts& before, const Facts& after);

// What is never quite the same twice: other load, temperature, frequency and throttling.
using Gauges = std::array<std::optional<double>, 4>;

Gauges gauges_of(const Run& run);

// Those that lie clearly apart in two stretches of runs.
std::vector<OtherChange> changes_between(std::span<const Gauges> before,
                                         std::span<const Gauges> after);

}  // namespace ort_runner
