#pragma once

#include <string>
#include <string_view>

#include "core/tensor.hpp"

// ONNX's TensorProto. Everything throws Malformed.
namespace ort_runner {

struct TensorHeader {
  std::string name;
  ElementType type = ElementType::kUndefined;
  Shape shape;
  bool is_external = false;
  std::vector<std::string_view> external_data;  // encoded entries, each a key and a value
  std::string_view data;                        // raw bytes, or packed floats
};

// Reads none of the data.
TensorHeader parse_tensor_header(std::string_view message);

Tensor parse_tensor(std::string_view message);

}  // namespace ort_runner
