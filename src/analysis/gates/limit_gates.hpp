#pragma once

#include "result/run.hpp"

namespace ort_runner {

// That some data sets or shapes have no sample.
std::optional<std::string> doubt_about_timing(const Run& run);

// The --max-... flags against one run's figures. One that is missing meets none.
std::vector<Gate> limit_gates(const Run& run, const Limits& limits);

}  // namespace ort_runner
