#pragma once

#include <string>

#include "core/tensor.hpp"

namespace ort_runner {

// An ONNX model of one small convolution, which every provider has a kernel for. It primes the
// runtime before memory is read, and shows whether a provider really works.
struct TinyModel {
  std::string bytes;
  NamedTensor input;
  std::string output;
};

TinyModel make_tiny_model();

}  // namespace ort_runner
