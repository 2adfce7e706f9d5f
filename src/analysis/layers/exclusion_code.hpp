#pragma once

#include "model/conversion/conversion.hpp"

namespace ort_runner {

// Python that makes ONNX Runtime's converter for that format leave these units in float, and
// those that it spared before. Empty if the format is none of its own.
std::string exclusion_code(const Conversion& conversion, const std::vector<std::size_t>& units);

}  // namespace ort_runner
