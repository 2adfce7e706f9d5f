#pragma once

#include "render/sections/case_sections.hpp"

// What a generation gave. Each is empty where the run has no such figures.
namespace ort_runner {

// "the first token takes 96 ms, and then come 39 tokens a second"
std::string generation_clause(const Generation& generation);

// Adds to a section, so that the notes that qualify the figures can stand above them.
void add_generation(const Run& run, Medium medium, Section& section);

Section stages_section(const Run& run);
Section generation_of_cases_section(const NamedCases& cases);

}  // namespace ort_runner
