#pragma once

#include "core/json.hpp"
#include "result/record.hpp"

// The parts of a run's report that say why its latency is what it is.
namespace ort_runner {

Json weights_json(const Record& record);
Json compute_json(const Record& record);
Json conditions_json(const Record& record);
Json advice_json(const Record& record);

// Null without --profile.
Json profile_json(const Record& record);

}  // namespace ort_runner
