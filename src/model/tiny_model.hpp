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

// One MatMulInteger of the largest uint8 by the largest int8. No two products fit in 16 bits.
TinyModel make_products_model();
inline constexpr std::int64_t kTinyProducts = 16;
inline constexpr double kSumOfTinyProducts = kTinyProducts * 255 * 127;

}  // namespace ort_runner
