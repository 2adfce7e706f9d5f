#pragma once

#include "render/sections/case_sections.hpp"

// What a generation or a stream gave. Each section is empty where the run has no such figures.
namespace ort_runner {

// "the first token takes 96 ms, and then come 39 tokens a second"
std::string generation_clause(const Generation& generation);

// Adds to a section, so that the notes that qualify the figures can stand above them.
void add_generation(const Run& run, Medium medium, Section& section);

Section stages_section(const Run& run);
Section generation_of_cases_section(const NamedCases& cases);

std::string factor_text(double factor);

// For the first sentence. Each is empty, or starts with a comma.
std::string real_time_clause(const Run& run);
std::string cpu_clause(const Run& run);

Section states_section(const std::vector<StatePair>& states, bool shows_all);

Section real_time_section(const Run& run);
Section real_time_of_cases_section(const NamedCases& cases);

}  // namespace ort_runner
