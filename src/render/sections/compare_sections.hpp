#pragma once

#include "core/json.hpp"
#include "render/document.hpp"

namespace ort_runner {

// A report of kind "compare" or "tune", less its warnings, its error and its gates. Outside a
// terminal it also leaves out the conclusion, which stands with those.
Document comparison_document(const Json& report, Medium medium);

}  // namespace ort_runner
