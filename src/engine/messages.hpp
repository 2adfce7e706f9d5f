#pragma once

#include "engine/engine.hpp"
#include "spec/settings_json.hpp"

// What travels to a worker, and from there to Python, in the same form.
namespace ort_runner {

// Each row of their table goes under its member's name.
template <class T>
concept SentSettings = std::is_same_v<T, SessionSettings> || std::is_same_v<T, RuntimeSettings>;

void to_json(Json& json, const SentSettings auto& settings) {
  for_each_member(settings,
                  [&](const Setting& row, const auto& value) { json[row.member] = value; });
}

void from_json(const Json& json, SentSettings auto& settings) {
  for_each_member(settings,
                  [&](const Setting& row, auto& value) { json.at(row.member).get_to(value); });
}

#define ORT_RUNNER_MESSAGE NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE
ORT_RUNNER_MESSAGE(LoadRequest, model_path, format, settings, fixed_dims, profile_prefix,
                   optimized_model_path, io_binding, allow_emulation, logs_placement)
ORT_RUNNER_MESSAGE(Batch, warmup, iterations, duration_s, timeout_s, callers, first_turn,
                   turn_length, order, period_s, first_due_s)
ORT_RUNNER_MESSAGE(Usage, seconds, cpu_seconds, voluntary_switches, involuntary_switches,
                   minor_faults, major_faults)
ORT_RUNNER_MESSAGE(BatchCost, measured, warmup_cpu_seconds)

}  // namespace ort_runner
