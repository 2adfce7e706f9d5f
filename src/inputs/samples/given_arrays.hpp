#pragma once

#include <span>

#include "formats/npy.hpp"
#include "spec/input_plan.hpp"

// Checks that a file's arrays suit an input, from their headers alone. The input gets their shape
// and their element type; convert_to() later gives it the model's type again.
namespace ort_runner {

// Takes the one array of a tensor, a sequence's items, or a map's keys and values.
void take_arrays(const std::string& path, std::span<const NpyHeader> arrays, PlannedInput& input);

// Points the input at a .npy or .pb file, and returns the arrays to take. An optional input that
// the file leaves out has none.
std::vector<NpyHeader> point_at_file(const std::string& path, PlannedInput& input);

// For arrays that are fed as they are: refuses a shape that the model or a flag contradicts.
void check_shapes(const std::string& path, std::span<const NpyHeader> arrays,
                  const PlannedInput& input, const InputSettings& settings);

// "read from a.npz"
std::string read_from(const std::string& path);

}  // namespace ort_runner
