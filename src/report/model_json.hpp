#pragma once

#include "core/json.hpp"
#include "core/signature.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

// The "model" object of a report.
Json model_json(const ModelInfo& model);

// A name for each axis, null where it has none. Null for an unknown rank.
Json axis_names_json(const ValueType& type);

// What --list-io shows.
Json signature_json(const ModelInfo& model, const InputPlan& plan);

}  // namespace ort_runner
