#pragma once

#include <string>

#include "core/json.hpp"

namespace ort_runner {

// Renders info_json().
std::string info_text(const Json& info);

// Renders signature_json().
std::string signature_text(const Json& signature);

}  // namespace ort_runner
