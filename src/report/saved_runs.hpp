#pragma once

#include <string>
#include <vector>

#include "report/compare_report.hpp"

namespace ort_runner {

// Whether the file holds JSON rather than a model.
bool is_saved_report(const std::string& path);

// A report of kind "compare" from saved reports of kind "run". Nothing is measured.
Json compare_saved_runs(const std::vector<std::string>& paths,
                        const std::vector<std::string>& labels, const CompareSettings& settings,
                        const std::vector<std::string>& command_line);

}  // namespace ort_runner
