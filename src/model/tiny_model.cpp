#include "model/tiny_model.hpp"

#include <algorithm>

#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"

namespace ort_runner {
namespace {

using protobuf::bytes_field;
using protobuf::integer_field;

constexpr auto kFloatCode = static_cast<std::int64_t>(ElementType::kFloat32);
constexpr std::int64_t kChannels = 4;

std::string value_info(std::string_view name, const Shape& shape) {
  std::string dims;
  for (const std::int64_t size : shape) {
    dims += bytes_field(onnx::shape::kDim, integer_field(onnx::dim::kValue, size));
  }
  const std::string tensor_type = integer_field(onnx::tensor_type::kElementType, kFloatCode) +
                                  bytes_field(onnx::tensor_type::kShape, dims);
  return bytes_field(onnx::value_info::kName, name) +
         bytes_field(onnx::value_info::kType, bytes_field(onnx::type::kTensor, tensor_type));
}

std::string zero_weight(std::string_view name) {
  std::string tensor;
  for (const std::int64_t size : Shape{kChannels, kChannels, 1, 1}) {
    tensor += integer_field(onnx::tensor::kDims, size);
  }
  const std::string zeros(kChannels * kChannels * sizeof(float), '\0');
  return tensor + integer_field(onnx::tensor::kDataType, kFloatCode) +
         bytes_field(onnx::tensor::kName, name) + bytes_field(onnx::tensor::kRawData, zeros);
}

}  // namespace

TinyModel make_tiny_model() {
  const Shape shape{1, kChannels, 4, 4};
  const std::string node =
      bytes_field(onnx::node::kInput, "x") + bytes_field(onnx::node::kInput, "w") +
      bytes_field(onnx::node::kOutput, "y") + bytes_field(onnx::node::kOpType, "Conv");
  const std::string graph = bytes_field(onnx::graph::kNode, node) +
                            bytes_field(onnx::graph::kName, "tiny") +
                            bytes_field(onnx::graph::kInitializer, zero_weight("w")) +
                            bytes_field(onnx::graph::kInput, value_info("x", shape)) +
                            bytes_field(onnx::graph::kOutput, value_info("y", shape));
  std::string model =
      integer_field(onnx::model::kIrVersion, 7) + bytes_field(onnx::model::kGraph, graph) +
      bytes_field(onnx::model::kOpsetImport, integer_field(onnx::opset::kVersion, 13));
  Tensor input(ElementType::kFloat32, shape);
  std::ranges::fill(input.bytes(), 0);
  return {std::move(model), {"x", std::move(input)}, "y"};
}

}  // namespace ort_runner
