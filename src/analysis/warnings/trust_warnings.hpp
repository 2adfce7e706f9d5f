#pragma once

#include <vector>

#include "result/record.hpp"

namespace ort_runner {

// What in the conditions or in the samples themselves may have spoilt the timing.
std::vector<Warning> warnings_about_trust(const Record& record);

// The device's, within --cpus.
std::int64_t usable_cpus_of(const Record& record);

}  // namespace ort_runner
