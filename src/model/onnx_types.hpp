#pragma once

#include <string_view>

#include "core/signature.hpp"

namespace ort_runner {

// Reads a ValueInfoProto. Throws Malformed.
ValueInfo parse_value_info(std::string_view message);

}  // namespace ort_runner
