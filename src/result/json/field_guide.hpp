#pragma once

#include "core/json.hpp"
#include "result/result.hpp"

namespace ort_runner {

// The "documentation" object, which lets a report be understood with nothing else at hand.
Json documentation_json(Kind kind);
Json history_documentation_json();

}  // namespace ort_runner
