#pragma once

#include "core/json.hpp"
#include "report/render/document.hpp"

// How long a run's inferences took. Each is empty where the run has no such figures.
namespace ort_runner {

// Adds to a section, so that the notes that qualify the figures can stand above them.
void add_latency(const Json& run, Medium medium, Section& section);
std::string latency_title(const Json& run);

Section shapes_section(const Json& run);
Section cold_start_section(const Json& run);

}  // namespace ort_runner
