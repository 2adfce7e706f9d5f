#pragma once

#include "core/warning.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

// The shape of an input whose file has no header, only `size` bytes. Refuses a file that is not
// meant as raw data, or whose size does not confirm the type and the shape.
Shape raw_shape(const std::string& path, std::uint64_t size, const InputSettings& settings,
                const PlannedInput& input);

// Two open axes of bytes may be a batch of files, or the pixels of a grey image.
void warn_of_undecoded_files(const InputPlan& plan, const InputSettings& settings,
                             std::vector<Warning>& warnings);

}  // namespace ort_runner
