#pragma once

#include <span>

#include "core/signature.hpp"

// Where the arrays of one file have their samples. docs/reference/accuracy.md has the rules.
namespace ort_runner {

struct HeldArray {
  std::string name;  // as errors call it
  Shape shape;
  ValueInfo input;
};

struct SampleLayout {
  struct Part {
    Shape shape;          // of one sample, as the input takes it
    bool is_row = false;  // of the first axis; else the whole array
  };

  std::size_t count = 1;
  std::vector<Part> parts;  // one for each array
};

// Whether some reading of the array suits the input.
bool may_hold_samples(const Shape& shape, const ValueType& declared);

// `is_one_of_many` says that other files hold further samples.
SampleLayout layout_of(std::span<const HeldArray> arrays, bool is_one_of_many);

}  // namespace ort_runner
