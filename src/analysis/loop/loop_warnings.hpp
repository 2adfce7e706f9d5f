#pragma once

#include "result/record.hpp"

namespace ort_runner {

std::vector<Warning> warnings_about_loop(const Record& record);

}  // namespace ort_runner
