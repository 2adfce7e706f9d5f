#pragma once

#include <span>

#include "inputs/samples/sample_set.hpp"

// Where the arrays of one file have their samples. docs/reference/accuracy.md has the rules.
namespace ort_runner {

// Whether some reading of the array suits the input.
bool may_hold_samples(const Shape& shape, const ValueType& declared);

// Gives inputs that have their arrays' shapes those of one sample, and returns the number of
// samples. `is_one_of_many` says that other files hold further samples.
std::size_t cut_into_samples(std::span<SampleInput> inputs, bool is_one_of_many);

}  // namespace ort_runner
