#pragma once

#include <span>

#include "formats/npy.hpp"
#include "spec/input_plan.hpp"

// Checks that a file's arrays suit an input, from their headers alone. The input gets their shape
// and their element type; convert_to() later gives it the model's type again.
namespace ort_runner {

// Takes the one array of a tensor, a sequence's items, or a map's keys and values. For arrays
// that are fed whole, `settings` has the flags that their shapes must meet; else it is null.
void take_arrays(const std::string& path, std::span<const NpyHeader> arrays,
                 const InputSettings* settings, PlannedInput& input);

// Points the input at a .npy or .pb file, and returns the arrays to take. An optional input that
// the file leaves out has none.
std::vector<NpyHeader> point_at_file(const std::string& path, PlannedInput& input);

// Refuses a shape that the model, --shape or --dim contradicts. `source` says where the shape is
// from, as in "'a.npz'", and `advice` what to do if the model cannot take it.
void check_shape(const ValueInfo& input, const Shape& shape, const InputSettings& settings,
                 std::string_view source, std::string_view advice);

// "read from a.npz"
std::string read_from(const std::string& path);

}  // namespace ort_runner
