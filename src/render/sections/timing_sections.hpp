#pragma once

#include "render/document.hpp"
#include "result/run.hpp"

// How long a run's inferences took. Each is empty where the run has no such figures.
namespace ort_runner {

std::optional<double> median_load_ms(const Run& run);

// Empty unless the run was long.
std::string endurance_text(const Run& run);

std::string missed_text(const Pacing& pacing);

// Adds to a section, so that the notes that qualify the figures can stand above them.
void add_latency(const Run& run, Medium medium, Section& section);

Section shapes_section(const Run& run);
Section cold_start_section(const Run& run);

}  // namespace ort_runner
