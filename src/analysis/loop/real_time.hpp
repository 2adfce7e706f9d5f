#pragma once

#include "result/loop.hpp"
#include "result/record.hpp"

namespace ort_runner {

// Empty unless the run is a stream, or its media's length is known.
std::optional<RealTime> real_time_of(const Record& record);

}  // namespace ort_runner
