#pragma once

#include "render/sections/case_sections.hpp"

// How much memory a run needed, and when.
namespace ort_runner {

struct Peak {
  std::uint64_t bytes = 0;
  std::string_view when;  // "while loading"
};

// The largest need, where it is clearly above the model's own share.
std::optional<Peak> notable_peak(const Memory& memory);

// Adds to a section, so that the notes that qualify the figures can stand above them.
void add_memory(const Memory& memory, Medium medium, Section& section);

Section memory_of_cases_section(const NamedCases& cases, Medium medium);

}  // namespace ort_runner
