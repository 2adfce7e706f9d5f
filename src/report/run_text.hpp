#pragma once

#include <string>
#include <string_view>

#include "core/json.hpp"

namespace ort_runner {

// The run, latency and memory blocks of a report of kind "run". A block without figures is left
// out.
std::string run_text(const Json& report);

// Whether run_text() shows warnings with this code beside the figures that they qualify.
bool is_shown_in_run_text(std::string_view warning_code);

}  // namespace ort_runner
