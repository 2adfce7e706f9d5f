#pragma once

#include <string>

#include "core/json.hpp"

namespace ort_runner {

// Indented JSON in which a list of numbers takes one line, so that a million samples do not bury
// the rest. It is ASCII, so it is safe on a terminal; bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json);

}  // namespace ort_runner
