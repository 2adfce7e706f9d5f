#pragma once

#include <set>
#include <span>

#include "formats/npy.hpp"
#include "inputs/samples/sample_set.hpp"

// A file's arrays, going by their headers alone: which input each is meant for, whether it suits
// that input, and where it has its samples. docs/reference/accuracy.md has the rules for the last.
namespace ort_runner {

using NameSet = std::set<std::string>;

// Each array's name in the archive, by the name that it would have as an input.
KeyValues match_names(const Words& arrays, const NameSet& inputs);

// Throws if an array that no input takes is likely meant for an input that the file leaves out.
// That input would otherwise get a default or generated values.
void refuse_misspelt_arrays(const std::string& path, const Words& unused, const Words& left_out);

// The names that the file's arrays would have as inputs, or none for a folder. Refuses a
// misspelling of one of the inputs that are `optional`.
NameSet names_in_archive(const std::string& path, const NameSet& inputs, const NameSet& optional);

// Takes the one array of a tensor, a sequence's items, or a map's keys and values. For arrays
// that are fed whole, `settings` has the flags that their shapes must meet; else it is null.
// The input gets the arrays' shape and element type, until convert_to() restores the model's type.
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

// Whether some reading of the array suits the input.
bool may_hold_samples(const Shape& shape, const ValueType& declared);

// Gives inputs that have their arrays' shapes those of one sample, and returns the number of
// samples. `is_one_of_many` says that other files hold further samples.
std::size_t cut_into_samples(std::span<SampleInput> inputs, bool is_one_of_many);

// The same for the calls of a stream. An array is one chunk, or holds many along its first axis,
// with or without their batch axis. Where a flag or the model sizes the batch, a chunk has it
// whole. An input that is not its whole array gets the row 0.
std::size_t cut_into_chunks(std::span<SampleInput> inputs, const InputSettings& settings);

}  // namespace ort_runner
