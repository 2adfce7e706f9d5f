#pragma once

#include "core/json.hpp"
#include "result/record.hpp"

// The parts of a run's report that come from its samples.
namespace ort_runner {

// Without the samples, which are added last so that they are never copied.
Json latency_json(const Record& record);

Json processes_json(const Record& record);
Json throughput_json(const Record& record);
Json cold_start_json(const Record& record);

// Each is null, or empty, unless the run was of that kind.
Json pacing_json(const Record& record);
Json endurance_json(const Record& record);
Json shapes_json(const Record& record);

}  // namespace ort_runner
