#pragma once

#include <cstdint>

#include "spec/input_plan.hpp"

namespace ort_runner {

// The largest value of an integer type, up to that of int64.
std::int64_t largest_integer(ElementType type);

// Without a pattern, random floats are uniform in [0, 1) and random integers in 0..int_max. The
// bytes depend only on the recipe, on every platform.
Tensor generate(const InputRecipe& recipe);

// The same, in the recipe's container.
NamedTensor generate_input(const InputRecipe& recipe);

}  // namespace ort_runner
