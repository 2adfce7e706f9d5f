#pragma once

#include "render/document.hpp"
#include "render/sections/case_sections.hpp"

namespace ort_runner {

// Each gate under its outcome.
Section gates_section(const Outcome& outcome);

// The same on one line. In a comparison, `label` chooses the case.
std::string gates_text(const Outcome& outcome, const std::optional<std::string>& label);

Section shape_ratios_section(const NamedCase& rival);

}  // namespace ort_runner
