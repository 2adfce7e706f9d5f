#pragma once

#include "render/document.hpp"
#include "result/comparison.hpp"

// The charts of a comparison's page.
namespace ort_runner {

Figure ratio_figure(const std::vector<ComparedCase>& cases, Objective objective);

// Latency over time, the distributions and memory.
void add_case_charts(const std::vector<ComparedCase>& cases, Document& document);

}  // namespace ort_runner
