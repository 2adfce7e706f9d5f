#pragma once

#include "render/document.hpp"
#include "render/units.hpp"
#include "result/run.hpp"

// Pictures of the samples of a run, or of a case in a comparison. Their size does not grow with
// the number of samples.
namespace ort_runner {

// A few rows of text; empty for too few samples.
std::string text_histogram(const Run& run, const TimeScale& unit);

// `detail` is how many stretches the run is cut into, and bounds the outliers that are drawn.
void add_timeline(const Run& run, const std::string& name, const TimeScale& unit,
                  std::size_t detail, Section& section);
void add_distribution(const Run& run, const TimeScale& unit, Section& section);

}  // namespace ort_runner
