#pragma once

#include <string>

#include "core/json.hpp"

// The answer of a comparison in plain words. `cases` is a report's list of that name.
namespace ort_runner {

std::string compare_conclusion(const Json& cases, double margin);

// The report must already have its "best", "trials" and "comparison".
std::string tune_conclusion(const Json& report, const Json& cases);

}  // namespace ort_runner
