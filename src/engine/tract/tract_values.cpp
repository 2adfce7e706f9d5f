#include "engine/tract/tract_values.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/error.hpp"

namespace ort_runner {
namespace {

struct TractType {
  ElementType type;
  int code;
  std::string_view name;
};

using enum ElementType;

constexpr auto kTypes = std::to_array<TractType>({
    {kBool, 0x01, "bool"},
    {kUint8, 0x11, "u8"},
    {kUint16, 0x12, "u16"},
    {kUint32, 0x14, "u32"},
    {kUint64, 0x18, "u64"},
    {kInt8, 0x21, "i8"},
    {kInt16, 0x22, "i16"},
    {kInt32, 0x24, "i32"},
    {kInt64, 0x28, "i64"},
    {kFloat16, 0x32, "f16"},
    {kFloat32, 0x34, "f32"},
    {kFloat64, 0x38, "f64"},
});

const TractType* find_type(ElementType type) {
  const auto* found = std::ranges::find(kTypes, type, &TractType::type);
  return found != kTypes.end() ? found : nullptr;
}

const TractType* type_of(const NamedTensor& input) {
  return input.container == Container::kNone ? find_type(input.tensor.type()) : nullptr;
}

// The data is tract's, or else that of `converted`.
struct View {
  ElementType type = kUndefined;
  Shape shape;
  const void* data = nullptr;
  TractHandle converted;
};

View view_of(const TractLibrary& tract, TractObject* tensor) {
  View view;
  int code = 0;
  std::size_t rank = 0;
  const std::size_t* sizes = nullptr;
  const auto look = [&](TractObject* at) {
    return tract->tensor_as_bytes(at, &code, &rank, &sizes, &view.data);
  };
  int result = look(tensor);
  // An int64 that comes from Shape or Cast has an internal type, for which the C API has no code.
  if (result != 0 && tract->tensor_convert_to != nullptr) {
    view.converted = tract.create(tract->tensor_destroy, tract->tensor_convert_to, tensor,
                                  find_type(kInt64)->code);
    result = look(view.converted.get());
  }
  tract.check(result);
  const auto* type = std::ranges::find(kTypes, code, &TractType::code);
  if (type == kTypes.end()) throw run_failed("tract gave an output of unknown type {:#x}", code);
  view.type = type->type;
  view.shape.assign(sizes, sizes + rank);
  return view;
}

// One axis's size in each data set.
Shape sizes_of(std::span<const DataSet> sets, std::size_t input, std::size_t axis) {
  Shape sizes;
  for (const auto& set : sets) {
    const Shape& shape = set.at(input).tensor.shape();
    if (shape.size() != sets.front()[input].tensor.shape().size()) {
      throw run_failed("the data sets give the input '{}' different ranks", set[input].name);
    }
    sizes.push_back(shape[axis]);
  }
  return sizes;
}

}  // namespace

TractHandle copy_to_tract(const TractLibrary& tract, const NamedTensor& input) {
  const TractType* type = type_of(input);
  if (type == nullptr) return {};
  const Shape& shape = input.tensor.shape();
  std::vector<std::size_t> sizes(shape.begin(), shape.end());
  sizes.push_back(0);  // tract must not get a null pointer, even for a scalar
  return tract.create(tract->tensor_destroy, tract->tensor_from_bytes, type->code, shape.size(),
                      sizes.data(), input.tensor.bytes().data());
}

std::vector<std::string> tract_facts(std::span<const DataSet> sets) {
  std::vector<std::string> facts;
  std::map<Shape, std::size_t> symbols;
  for (std::size_t i = 0; !sets.empty() && i < sets.front().size(); ++i) {
    const NamedTensor& input = sets.front()[i];
    const TractType* type = type_of(input);
    if (type == nullptr) {
      throw run_failed("its C API takes no {}, as the input '{}' is",
                       input.container == Container::kNone
                           ? type_name(input.tensor.type()) + " tensor"
                           : "sequence, map or optional",
                       input.name);
    }
    std::string& fact = facts.emplace_back();
    for (std::size_t axis = 0; axis < input.tensor.shape().size(); ++axis) {
      const Shape sizes = sizes_of(sets, i, axis);
      fact += std::ranges::min(sizes) == std::ranges::max(sizes)
                  ? fmt::format("{},", sizes.front())
                  : fmt::format("varying{},", symbols.emplace(sizes, symbols.size()).first->second);
    }
    fact += type->name;
  }
  return facts;
}

Shape shape_in_tract(const TractLibrary& tract, TractObject* tensor) {
  return view_of(tract, tensor).shape;
}

TensorView view_in_tract(const TractLibrary& tract, TractObject* tensor) {
  View view = view_of(tract, tensor);
  const auto size = static_cast<std::size_t>(byte_size(view.type, view.shape).value());
  char* const data = const_cast<char*>(static_cast<const char*>(view.data));
  return {view.type, view.shape, {data, size}, std::move(view.converted)};
}

}  // namespace ort_runner
