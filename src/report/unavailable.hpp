#pragma once

#include "core/json.hpp"
#include "result/record.hpp"

namespace ort_runner {

// For each reading in a run's report that is null: its path, and why.
Json unavailable_json(const Json& report, const Record& record);

}  // namespace ort_runner
