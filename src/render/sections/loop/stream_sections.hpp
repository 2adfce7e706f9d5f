#pragma once

#include "render/sections/case_sections.hpp"

// A model's state, and its speed against its media. Each is empty where a run has no such figures.
namespace ort_runner {

std::string factor_text(double factor);

Section states_section(const std::vector<StatePair>& states, bool shows_all);

Section real_time_section(const Run& run);
Section real_time_of_cases_section(const NamedCases& cases);

}  // namespace ort_runner
