#pragma once

#include "result/record.hpp"
#include "result/result.hpp"
#include "result/run.hpp"

namespace ort_runner {

// All that a report says about one case, with its gates applied.
Run run_of(const Record& record);

// Who is responsible for how much of a process's memory.
Memory memory_of(const ProcessRecord& process);

// The first process's, with the highest peaks of any.
Memory memory_of(const Record& record);

// All the stretches as one.
MemoryStretch whole_of(const MemoryCourse& course);
bool grows_in_arena(const MemoryCourse& course);

// Runtime, weights and the peak over all calls together.
std::optional<std::uint64_t> footprint_of(const ProcessRecord& process);

SystemResult system_result(const DeviceInfo& device, const std::optional<RuntimeInfo>& runtime);
ModelResult model_result(const Record& record);
ConditionsResult conditions_result(const Record& record);

// `hashes` are those of the inputs that were made.
std::vector<InputResult> input_results(const InputPlan& plan, const Words& hashes = {});

Signature signature_of(const Plan& plan);

}  // namespace ort_runner
