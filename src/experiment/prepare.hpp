#pragma once

#include <span>

#include "result/record.hpp"

namespace ort_runner {

// Reads the model and plans its inputs, without a runtime. Throws if the case cannot be measured.
// With a baseline, it takes that plan's inputs wherever the flags and the signature allow.
// `twins` are the models of its comparison, whose sizes its open axes take.
Plan prepare(const Case& measured, const Plan* baseline = nullptr,
             std::span<const ModelInfo> twins = {});

// All of that but the inputs.
Plan prepare_model(const Case& measured);

// Its first steps, which read no external data. The second throws if no inputs can be planned.
void read_files(Plan& plan);
void plan_timed_case(Plan& plan, const Plan* baseline = nullptr,
                     std::span<const ModelInfo> twins = {});

// The same, but a model generates only if --generate says so.
void plan_case(Plan& plan, const Plan* baseline = nullptr, std::span<const ModelInfo> twins = {});

// The planning of a single call alone, which reads no external data.
InputPlan plan_for(const ModelInfo& model, const InputSettings& settings, const StatedSizes& stated,
                   std::vector<Warning>& warnings);

// Nothing is measured yet. From here on, the plan does not change.
Record start_record(Plan plan);

}  // namespace ort_runner
