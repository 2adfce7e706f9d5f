#pragma once

#include <span>

#include "result/record.hpp"

namespace ort_runner {

// Reads the model and plans its inputs, without a runtime. Throws if the case cannot be measured.
// With a baseline, it takes that record's inputs wherever the flags and the signature allow.
// `twins` are the models of its comparison, whose sizes its open axes take.
Record prepare(const Case& measured, const Prepared* baseline = nullptr,
               std::span<const ModelInfo> twins = {});

// All of that but the plan.
Record prepare_model(const Case& measured);

// Its first steps, which read no external data. The second throws if no inputs can be planned.
void read_files(Prepared& record);
void plan_case(Prepared& record, const Prepared* baseline = nullptr,
               std::span<const ModelInfo> twins = {});

// The planning of a single call alone, which reads no external data.
InputPlan plan_for(const ModelInfo& model, const InputSettings& settings, const StatedSizes& stated,
                   std::vector<Warning>& warnings);

// What --fix-dims makes of the record's plan.
AxisSizes dims_to_fix(const Prepared& record);

}  // namespace ort_runner
