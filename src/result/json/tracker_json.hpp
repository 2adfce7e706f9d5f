#pragma once

#include "result/figures.hpp"

// The files that other tools track. Names must be unique.
namespace ort_runner {

// Bencher Metric Format, version 0, which every release of Bencher reads.
std::string bencher_text(const std::vector<NamedFigures>& all);

// For github-action-benchmark's customSmallerIsBetter.
std::string github_benchmark_text(const std::vector<NamedFigures>& all);

}  // namespace ort_runner
