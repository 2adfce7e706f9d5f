#include "engine/ort/ort_values.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ort_runner {
namespace {

OrtHandle<OrtValue> tensor_value(const OrtLibrary& ort, Tensor& tensor) {
  const Shape& shape = tensor.shape();
  const auto type = static_cast<ONNXTensorElementDataType>(tensor.type());
  if (tensor.type() != ElementType::kString) {
    const auto cpu = cpu_memory(ort);
    return ort.create(ort->ReleaseValue, ort->CreateTensorWithDataAsOrtValue, cpu.get(),
                      tensor.bytes().data(), tensor.bytes().size(), shape.data(), shape.size(),
                      type);
  }
  auto value = ort.create(ort->ReleaseValue, ort->CreateTensorAsOrtValue, default_allocator(ort),
                          shape.data(), shape.size(), type);
  for (std::size_t i = 0; i < tensor.count(); ++i) {
    const std::string& text = tensor.strings()[i];
    char* buffer = nullptr;
    ort.check(ort->GetResizedStringTensorElementBuffer(value.get(), i, text.size(), &buffer));
    text.copy(buffer, text.size());
  }
  return value;
}

ONNXType kind_of(const OrtLibrary& ort, const OrtValue* value) {
  int has_value = 0;
  ONNXType kind = ONNX_TYPE_UNKNOWN;
  if (value != nullptr) ort.check(ort->HasValue(value, &has_value));
  if (has_value != 0) ort.check(ort->GetValueType(value, &kind));
  return kind;
}

Shape shape_in(const OrtLibrary& ort, const OrtTensorTypeAndShapeInfo* info) {
  std::size_t rank = 0;
  ort.check(ort->GetDimensionsCount(info, &rank));
  Shape shape(rank);
  ort.check(ort->GetDimensions(info, shape.data(), rank));
  return shape;
}

// None for strings.
std::span<char> bytes_of_value(const OrtLibrary& ort, OrtValue* value, ElementType type,
                               const Shape& shape) {
  const auto size = static_cast<std::size_t>(byte_size(type, shape).value_or(0));
  void* data = nullptr;
  if (size > 0) ort.check(ort->GetTensorMutableData(value, &data));
  return {static_cast<char*>(data), size};
}

Tensor copy_tensor(const OrtLibrary& ort, OrtValue* value) {
  Tensor tensor = view_of_value(ort, value).copy();
  for (std::size_t i = 0; i < tensor.strings().size(); ++i) {
    std::size_t length = 0;
    ort.check(ort->GetStringTensorElementLength(value, i, &length));
    tensor.strings()[i].resize(length);
    ort.check(ort->GetStringTensorElement(value, length, i, tensor.strings()[i].data()));
  }
  return tensor;
}

}  // namespace

OrtAllocator* default_allocator(const OrtLibrary& ort) {
  OrtAllocator* allocator = nullptr;
  ort.check(ort->GetAllocatorWithDefaultOptions(&allocator));
  return allocator;
}

OrtHandle<OrtMemoryInfo> cpu_memory(const OrtLibrary& ort) {
  return ort.create(ort->ReleaseMemoryInfo, ort->CreateCpuMemoryInfo, OrtArenaAllocator,
                    OrtMemTypeDefault);
}

OrtHandle<OrtValue> make_ort_value(const OrtLibrary& ort, NamedTensor& input) {
  auto first = tensor_value(ort, input.tensor);
  if (input.container == Container::kNone) return first;
  // A container copies its parts, or shares in their ownership.
  const auto join = [&](const std::vector<const OrtValue*>& items, ONNXType kind) {
    return ort.create(ort->ReleaseValue, ort->CreateValue, items.data(), items.size(), kind);
  };
  std::vector<OrtHandle<OrtValue>> rest;
  std::vector<const OrtValue*> parts{first.get()};
  for (Tensor& tensor : input.rest)
    parts.push_back(rest.emplace_back(tensor_value(ort, tensor)).get());
  if (input.container == Container::kSequence) return join(parts, ONNX_TYPE_SEQUENCE);
  auto map = join(parts, ONNX_TYPE_MAP);
  return input.container == Container::kMap ? std::move(map)
                                            : join({map.get()}, ONNX_TYPE_SEQUENCE);
}

std::optional<Shape> tensor_shape(const OrtLibrary& ort, const OrtValue* value) {
  if (kind_of(ort, value) != ONNX_TYPE_TENSOR) return std::nullopt;
  const auto info =
      ort.create(ort->ReleaseTensorTypeAndShapeInfo, ort->GetTensorTypeAndShape, value);
  return shape_in(ort, info.get());
}

OrtHandle<OrtValue> zero_value(const OrtLibrary& ort, ElementType type, const Shape& shape) {
  auto value = ort.create(ort->ReleaseValue, ort->CreateTensorAsOrtValue, default_allocator(ort),
                          shape.data(), shape.size(), static_cast<ONNXTensorElementDataType>(type));
  std::ranges::fill(bytes_of_value(ort, value.get(), type, shape), 0);
  return value;
}

TensorView view_of_value(const OrtLibrary& ort, OrtValue* value) {
  const auto info =
      ort.create(ort->ReleaseTensorTypeAndShapeInfo, ort->GetTensorTypeAndShape, value);
  ONNXTensorElementDataType type{};
  ort.check(ort->GetTensorElementType(info.get(), &type));
  TensorView view{static_cast<ElementType>(type), shape_in(ort, info.get())};
  view.bytes = bytes_of_value(ort, value, view.type, view.shape);
  return view;
}

void copy_value(const OrtLibrary& ort, const std::string& name, OrtValue* value,
                std::vector<NamedTensor>& copies) {
  const ONNXType kind = kind_of(ort, value);
  if (kind == ONNX_TYPE_TENSOR) copies.push_back({name, copy_tensor(ort, value)});
  if (kind != ONNX_TYPE_SEQUENCE && kind != ONNX_TYPE_MAP) return;
  std::size_t count = 0;
  ort.check(ort->GetValueCount(value, &count));
  for (std::size_t i = 0; i < count; ++i) {
    const auto part = ort.create(ort->ReleaseValue, ort->GetValue, value, static_cast<int>(i),
                                 default_allocator(ort));
    const char* side = i == 0 ? "keys" : "values";
    const std::string label = kind == ONNX_TYPE_MAP ? side : std::to_string(i);
    copy_value(ort, fmt::format("{}/{}", name, label), part.get(), copies);
  }
}

}  // namespace ort_runner
