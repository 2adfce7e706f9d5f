#pragma once

#include <string>
#include <vector>

#include "spec/input_plan.hpp"

namespace ort_runner {

// Points each input at its array in the archive, which must hold every input and nothing else.
// Only headers are read.
void match_archive(const std::string& path, const InputSettings& settings,
                   std::vector<PlannedInput>& inputs);

// Points one input at a .npy or .pb file.
void match_file(const std::string& path, const InputSettings& settings, PlannedInput& input);

}  // namespace ort_runner
