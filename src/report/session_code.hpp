#pragma once

#include "core/json.hpp"

namespace ort_runner {

// {cpp, python, java}: statements that build session options named `options` for a report's
// "config".
Json session_code(const Json& config);

}  // namespace ort_runner
