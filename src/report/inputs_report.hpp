#pragma once

#include "core/json.hpp"
#include "core/record.hpp"
#include "report/text_block.hpp"

// What a report and --list-io say about the inputs.
namespace ort_runner {

Json inputs_json(const InputPlan& plan);

// The data sets, the nodes that depend on values, and the search.
Json input_plan_json(const Record& record);

// Where the inputs came from, and a row for each.
void add_inputs(const Json& report, TextBlock& block);

// A row for each item of inputs_json().
void add_input_rows(const Json& inputs, TextBlock& block);

}  // namespace ort_runner
