#pragma once

#include "core/json.hpp"
#include "render/document.hpp"

// The charts of a comparison's page.
namespace ort_runner {

Figure ratio_figure(const Json& report);

// Latency over time, the distributions and memory.
void add_case_charts(const Json& cases, Document& document);

}  // namespace ort_runner
