#pragma once

#include "render/document.hpp"
#include "result/layers.hpp"

namespace ort_runner {

// Of findings that have a cure.
Section cure_section(const std::string& label, const LayerFindings& findings);

}  // namespace ort_runner
