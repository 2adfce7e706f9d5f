#pragma once

#include "core/warning.hpp"
#include "spec/input_plan.hpp"

// The inputs whose values the user gives.
namespace ort_runner {

// Applies --input, --value and --range, and refuses those that do not suit their input. A file or a
// list of values also settles a shape, which is added to `settings`. Returns which inputs were set.
std::vector<bool> apply_overrides(InputSettings& settings, std::vector<PlannedInput>& inputs);

// Refuses a list of values that fills neither the input nor its last axis.
void check_value_count(const PlannedInput& input);

// As the model, --shape and --dim have it, with kOpenSize where none of them gives a size.
Shape known_sizes(const InputSettings& settings, const ValueInfo& input);

// The shape of an input whose file has no header, only `size` bytes. Refuses a file that is not
// meant as raw data, or whose size does not confirm the type and the shape.
Shape raw_shape(const std::string& path, std::uint64_t size, const InputSettings& settings,
                const PlannedInput& input);

// Two open axes of bytes may be a batch of files, or the pixels of a grey image.
void warn_of_undecoded_files(const InputPlan& plan, const InputSettings& settings,
                             std::vector<Warning>& warnings);

// An input that has a default is fed only if a flag or an archive names it. Moves those to the end
// of the model's inputs.
void take_given_defaults(const InputSettings& settings, ModelInfo& model);

}  // namespace ort_runner
