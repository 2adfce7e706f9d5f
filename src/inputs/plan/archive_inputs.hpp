#pragma once

#include <set>
#include <string>
#include <vector>

#include "spec/input_plan.hpp"

namespace ort_runner {

// The arrays, by the names that they would have as inputs.
KeyValues match_names(const Words& arrays, const std::set<std::string>& inputs);

// Without the folder that zipping may have put before them, which the inputs' names give away.
std::set<std::string> names_in_archive(const std::string& path,
                                       const std::set<std::string>& inputs);

// Points each input at its arrays in the archive, which must hold every input that the model needs
// and nothing else. Only headers are read.
void match_archive(const std::string& path, const InputSettings& settings,
                   std::vector<PlannedInput>& inputs);

// Points one input at a .npy, .pb or raw file.
void match_file(const std::string& path, const InputSettings& settings, PlannedInput& input);

}  // namespace ort_runner
