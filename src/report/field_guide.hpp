#pragma once

#include "core/json.hpp"

namespace ort_runner {

// The "documentation" object, which lets a report be understood with nothing else at hand.
Json documentation_json();

}  // namespace ort_runner
