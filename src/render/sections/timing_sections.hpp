#pragma once

#include "core/json.hpp"
#include "render/document.hpp"

// How long a run's inferences took. Each is empty where the run has no such figures.
namespace ort_runner {

Json median_load_ms(const Json& run);

// Empty unless the run was long.
std::string endurance_text(const Json& run);

// Of a run with --rate.
std::string missed_text(const Json& run);

// Adds to a section, so that the notes that qualify the figures can stand above them.
void add_latency(const Json& run, Medium medium, Section& section);
std::string latency_title(const Json& run);

Section shapes_section(const Json& run);
Section cold_start_section(const Json& run);

}  // namespace ort_runner
