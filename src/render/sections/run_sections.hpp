#pragma once

#include "render/document.hpp"
#include "render/units.hpp"
#include "result/run.hpp"

// The sections about one run.
namespace ort_runner {

// In a terminal, most warnings stand beside the figures that they qualify. The other warnings, the
// error and the gates are not part of it.
Document run_document(const Run& run, Medium medium);

bool is_noted_in_terminal(const Run& run, const Warning& warning);

// What --data held, how it was prepared, and what was passed over.
std::vector<Field> data_fields(const Run& run);
std::vector<Field> preparation_fields(const Run& run);  // without the first

std::string provider_text(const Run& run);
std::string model_name(const Run& run);
std::string runtime_text(const RuntimeResult& runtime);

// How long a run's inferences took. Each is empty where the run has no such figures.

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

// Why a run's latency is what it is. Each is empty where the run has no such figures.

Document profile_sections(const Run& run, Medium medium);
Section model_section(const Run& run, Medium medium);
Section conditions_section(const ConditionsResult& conditions, const TimeScale& scale);

void add_advice(const Advice& advice, const std::string& label, Section& section);

// "6 casts, 0 transposes, 0 copies (12.0% of the time)"
std::string inserted_text(const ProfileResult& profile);
std::string overhead_text(const ProfileResult& profile, const TimeScale& scale);

// Pictures of the samples of a run, or of a case in a comparison. Their size does not grow with
// the number of samples.

// A few rows of text; empty for too few samples.
std::string text_histogram(const Run& run, const TimeScale& unit);

// `detail` is how many stretches the run is cut into, and bounds the outliers that are drawn.
void add_timeline(const Run& run, const std::string& name, const TimeScale& unit,
                  std::size_t detail, Section& section);
void add_distribution(const Run& run, const TimeScale& unit, Section& section);

}  // namespace ort_runner
