#pragma once

#include "render/document.hpp"
#include "render/units.hpp"
#include "result/run.hpp"

// Why a run's latency is what it is. Each is empty where the run has no such figures.
namespace ort_runner {

Document profile_sections(const Run& run, Medium medium);
Section model_section(const Run& run, Medium medium);
Section conditions_section(const ConditionsResult& conditions, const TimeScale& scale);

void add_advice(const Advice& advice, const std::string& label, Section& section);

// "6 casts, 0 transposes, 0 copies (12.0% of the time)"
std::string inserted_text(const ProfileResult& profile);
std::string overhead_text(const ProfileResult& profile, const TimeScale& scale);

}  // namespace ort_runner
