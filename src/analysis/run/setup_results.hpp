#pragma once

#include "result/record.hpp"
#include "result/result.hpp"

// The parts of a report that say what was measured, and on what.
namespace ort_runner {

SystemResult system_result(const DeviceInfo& device, const std::optional<RuntimeInfo>& runtime);
ModelResult model_result(const Record& record);
ConditionsResult conditions_result(const Record& record);

// `hashes` are those of the inputs that were made.
std::vector<InputResult> input_results(const InputPlan& plan, const Words& hashes = {});

Signature signature_of(const Plan& plan);

}  // namespace ort_runner
