#pragma once

#include <string_view>

#include "core/json.hpp"

namespace ort_runner {

// Whether a top-level field of a run's report is also a field of each case of a comparison.
bool is_shared_with_cases(std::string_view field);

// The "documentation" object of the kinds "compare" and "tune".
Json comparison_documentation_json();

}  // namespace ort_runner
