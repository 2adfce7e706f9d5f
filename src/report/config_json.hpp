#pragma once

#include "core/json.hpp"
#include "result/record.hpp"

namespace ort_runner {

// The "config" object of a report: what was asked for, and under "effective" what came of it.
Json config_json(const Record& record);

}  // namespace ort_runner
