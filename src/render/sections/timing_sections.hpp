#pragma once

#include "render/document.hpp"
#include "render/units.hpp"
#include "result/run.hpp"

// How long a run's inferences took. Each is empty where the run has no such figures.
namespace ort_runner {

// A report has one unit for all times of inferences, and one for all steps of starting.
TimeScale latency_scale(const Run& run);
TimeScale load_scale(const Run& run);

// Of the run, and of each of its shapes.
std::optional<double> least_p50_ms(const Run& run);
std::optional<double> median_load_ms(const Run& run);

// Empty unless the run was long.
std::string endurance_text(const Run& run, const TimeScale& scale);

std::string missed_text(const Pacing& pacing);

// Adds to a section, so that the notes that qualify the figures can stand above them.
void add_latency(const Run& run, Medium medium, Section& section);
void add_calling_pattern(const Run& run, Medium medium, Section& section);

Section shapes_section(const Run& run, const TimeScale& scale);
Section cold_start_section(const Run& run);

}  // namespace ort_runner
