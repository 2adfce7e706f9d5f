#include "model/tiny_model.hpp"

#include <algorithm>

#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"

namespace ort_runner {
namespace {

using protobuf::bytes_field;
using protobuf::integer_field;

constexpr std::int64_t kChannels = 4;

std::string value_info(std::string_view name, ElementType type, const Shape& shape) {
  std::string dims;
  for (const std::int64_t size : shape) {
    dims += bytes_field(onnx::shape::kDim, integer_field(onnx::dim::kValue, size));
  }
  const std::string tensor_type =
      integer_field(onnx::tensor_type::kElementType, static_cast<std::int64_t>(type)) +
      bytes_field(onnx::tensor_type::kShape, dims);
  return bytes_field(onnx::value_info::kName, name) +
         bytes_field(onnx::value_info::kType, bytes_field(onnx::type::kTensor, tensor_type));
}

Tensor filled_with_byte(ElementType type, const Shape& shape, char byte) {
  Tensor tensor(type, shape);
  std::ranges::fill(tensor.bytes(), byte);
  return tensor;
}

std::string tiny_weight(std::string_view name, const Tensor& values) {
  std::string tensor;
  for (const std::int64_t size : values.shape()) tensor += integer_field(onnx::tensor::kDims, size);
  return tensor + integer_field(onnx::tensor::kDataType, static_cast<std::int64_t>(values.type())) +
         bytes_field(onnx::tensor::kName, name) +
         bytes_field(onnx::tensor::kRawData, {values.bytes().data(), values.bytes().size()});
}

// Its output has its input's shape.
TinyModel model_of_one_node(std::string_view op, Tensor input, const Tensor& weight,
                            ElementType output) {
  const std::string node =
      bytes_field(onnx::node::kInput, "x") + bytes_field(onnx::node::kInput, "w") +
      bytes_field(onnx::node::kOutput, "y") + bytes_field(onnx::node::kOpType, op);
  const std::string graph =
      bytes_field(onnx::graph::kNode, node) + bytes_field(onnx::graph::kName, "tiny") +
      bytes_field(onnx::graph::kInitializer, tiny_weight("w", weight)) +
      bytes_field(onnx::graph::kInput, value_info("x", input.type(), input.shape())) +
      bytes_field(onnx::graph::kOutput, value_info("y", output, input.shape()));
  std::string model =
      integer_field(onnx::model::kIrVersion, 7) + bytes_field(onnx::model::kGraph, graph) +
      bytes_field(onnx::model::kOpsetImport, integer_field(onnx::opset::kVersion, 13));
  return {std::move(model), {"x", std::move(input)}, "y"};
}

}  // namespace

TinyModel make_tiny_model() {
  using enum ElementType;
  return model_of_one_node("Conv", filled_with_byte(kFloat32, {1, kChannels, 4, 4}, 0),
                           filled_with_byte(kFloat32, {kChannels, kChannels, 1, 1}, 0), kFloat32);
}

TinyModel make_products_model() {
  using enum ElementType;
  const Shape square{kTinyProducts, kTinyProducts};
  return model_of_one_node("MatMulInteger", filled_with_byte(kUint8, square, '\xff'),
                           filled_with_byte(kInt8, square, '\x7f'), kInt32);
}

}  // namespace ort_runner
