#pragma once

#include <string>
#include <vector>

#include "report/compare_report.hpp"

namespace ort_runner {

// A report of kind "compare" from saved reports of kind "run". Nothing is measured.
Json compare_saved_runs(const std::vector<std::string>& paths,
                        const std::vector<std::string>& labels, const CompareSettings& settings,
                        const Limits& limits, const std::vector<std::string>& command_line);

}  // namespace ort_runner
