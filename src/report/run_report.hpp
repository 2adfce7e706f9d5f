#pragma once

#include <string>
#include <vector>

#include "core/json.hpp"
#include "result/record.hpp"

namespace ort_runner {

// The whole report of kind "run". field_guide.cpp or result_guide.cpp must describe every field in
// it.
Json run_report(const Record& record, const std::vector<std::string>& command_line);

}  // namespace ort_runner
