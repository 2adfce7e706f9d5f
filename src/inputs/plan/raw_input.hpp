#pragma once

#include "spec/input_plan.hpp"

namespace ort_runner {

// The shape of an input whose file has no header, only `size` bytes. Refuses a file that is not
// meant as raw data, or whose size does not confirm the type and the shape.
Shape raw_shape(const std::string& path, std::uint64_t size, const InputSettings& settings,
                const PlannedInput& input);

}  // namespace ort_runner
