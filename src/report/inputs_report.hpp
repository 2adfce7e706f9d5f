#pragma once

#include "core/json.hpp"
#include "result/record.hpp"

namespace ort_runner {

Json inputs_json(const InputPlan& plan);
Json input_plan_json(const Record& record);

}  // namespace ort_runner
