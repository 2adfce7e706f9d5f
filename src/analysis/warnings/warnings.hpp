#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "result/record.hpp"

// Warnings and advice about a measured run.
namespace ort_runner {

// QNN leaves the quantising of inputs and outputs to the CPU by design, which is no fallback.
bool converts_only_ends_on_cpu(const Record& record);

// What a reader must know before believing this record's figures.
std::vector<Warning> warnings_about(const Record& record);

// Only what the record has evidence for.
std::vector<Advice> advice_about(const Record& record);

// Whether the inputs may have kept the model from its real work.
std::vector<Warning> warnings_about_inputs(const Record& record);

// Where the memory figures are off, or would surprise someone who knows the model's size.
std::vector<Warning> warnings_about_memory(const Record& record);

// What in the conditions or in the samples themselves may have spoilt the timing.
std::vector<Warning> warnings_about_trust(const Record& record);

// A part of those: where the samples are not all of one speed.
std::vector<Warning> warnings_about_steadiness(const Record& record);

bool was_machine_busy(const Record& record);

// The device's, within --cpus.
std::int64_t usable_cpus_of(const Record& record);

using Message = std::optional<std::string>;

struct Check {
  WarningCode::Listed code;
  Message (*message_for)(const Record&);
};

inline std::vector<Warning> run_checks(const Record& record, std::initializer_list<Check> checks) {
  std::vector<Warning> warnings;
  for (const auto& [code, message_for] : checks) {
    if (Message message = message_for(record)) warnings.push_back({code, std::move(*message)});
  }
  return warnings;
}

Warning emulation_warning(std::string_view how);

// What the device means for any figure taken on it. Throws if it is emulated, unless the case
// allows that.
std::vector<Warning> check_device(const DeviceInfo& device, const Case& measured);

// Names the flags that the chosen engine leaves without effect. Throws for those without which the
// run would not be the one that was asked for.
std::vector<Warning> check_engine(const Case& measured, const ModelInfo& model);

}  // namespace ort_runner
