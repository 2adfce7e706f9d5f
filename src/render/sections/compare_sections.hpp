#pragma once

#include "render/document.hpp"
#include "result/result.hpp"

namespace ort_runner {

// Less its warnings, its error and its gates. Outside a terminal it also leaves out the
// conclusion, which stands with those.
Document comparison_document(const Comparison& comparison, Kind kind, Medium medium);

}  // namespace ort_runner
