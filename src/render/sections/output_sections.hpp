#pragma once

#include "render/sections/case_sections.hpp"

namespace ort_runner {

// Whether each case's outputs match, on what data, and how far the furthest is off.
Section outputs_section(const NamedCases& cases);

}  // namespace ort_runner
