#pragma once

#include <span>

#include "result/history.hpp"

// The machine's conditions, which are never quite the same twice.
namespace ort_runner {

// Other load, temperature, frequency and throttling.
using Gauges = std::array<std::optional<double>, 4>;

Gauges gauges_of(const Run& run);

// The gauges that lie clearly apart in two stretches of runs.
std::vector<OtherChange> changes_between(std::span<const Gauges> before,
                                         std::span<const Gauges> after);

}  // namespace ort_runner
