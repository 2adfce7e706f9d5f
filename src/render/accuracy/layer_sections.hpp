#pragma once

#include "render/document.hpp"
#include "result/layers.hpp"

namespace ort_runner {

// The ranking and the cure of one case. Nothing without --layers.
void add_layer_sections(const std::string& label, const LayerFindings& findings, Medium medium,
                        Document& document);

}  // namespace ort_runner
