#pragma once

#include <string>

#include "core/json.hpp"

namespace ort_runner {

// Renders a report of kind "compare" or "tune", less its warnings.
std::string compare_text(const Json& report);

}  // namespace ort_runner
