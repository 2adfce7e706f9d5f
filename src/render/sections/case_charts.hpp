#pragma once

#include "render/document.hpp"
#include "render/units.hpp"
#include "result/comparison.hpp"

// The charts of a comparison's page.
namespace ort_runner {

Figure ratio_figure(const std::vector<ComparedCase>& cases, Objective objective);

// Latency over time, and the distributions.
void add_case_charts(const std::vector<ComparedCase>& cases, const TimeScale& scale,
                     Document& document);

}  // namespace ort_runner
