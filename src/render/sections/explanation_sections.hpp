#pragma once

#include "core/json.hpp"
#include "render/document.hpp"

// Why a run's latency is what it is. Each is empty where the run has no such figures.
namespace ort_runner {

Section operators_section(const Json& run, Medium medium);
Section nodes_section(const Json& run, Medium medium);
Section model_section(const Json& run, Medium medium);
Section conditions_section(const Json& run);

// `about` is the label of its lines.
void add_advice(const Json& run, const std::string& about, Section& section);

// "6 casts, 0 transposes, 0 copies (12.0% of the time)"
std::string inserted_text(const Json& profile);
std::string overhead_text(const Json& profile);

}  // namespace ort_runner
