#pragma once

#include "result/figures.hpp"
#include "result/suite.hpp"

namespace ort_runner {

// What makes a figure mean less than it seems to. The warnings have the details.
Words doubts_of(const Run& run);

// For each run or case, and then each of its shapes. Times that pool several shapes are left out.
std::vector<NamedFigures> figures_of(const Benchmark& benchmark);

}  // namespace ort_runner
