#pragma once

#include "core/json.hpp"
#include "spec/case.hpp"

namespace ort_runner {

// Of a run's report, or a case in a comparison: weights plus the working set's peak, or null.
Json model_bytes(const Json& run);

// A line for each gate that is not met. A figure that is missing meets none.
Json limit_failures(const Json& run, const Limits& limits);

// The lines that the cases of a comparison hold, each with its label.
Json limit_failures_of_cases(const Json& cases);

}  // namespace ort_runner
