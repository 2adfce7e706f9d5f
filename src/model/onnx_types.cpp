#include "model/onnx_types.hpp"

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

using protobuf::Reader;

Axis parse_axis(std::string_view message) {
  Axis axis;
  for (Reader reader(message); const auto field = reader.next();) {
    // Some exporters write an open axis as a negative size.
    if (field->number() == onnx::dim::kValue) axis = {std::max(field->integer(), kOpenSize), ""};
    if (field->number() == onnx::dim::kParam) axis = {kOpenSize, std::string(field->bytes())};
  }
  return axis;
}

std::vector<Axis> parse_axes(std::string_view message) {
  std::vector<Axis> axes;
  for (Reader reader(message); const auto field = reader.next();) {
    if (field->number() == onnx::shape::kDim) axes.push_back(parse_axis(field->bytes()));
    if (axes.size() > kMaxRank) throw Malformed("a tensor has too many axes");
  }
  return axes;
}

ValueType parse_tensor_type(ValueKind kind, std::string_view message) {
  ValueType type{kind};
  for (Reader reader(message); const auto field = reader.next();) {
    if (field->number() == onnx::tensor_type::kElementType) {
      type.element = static_cast<ElementType>(field->integer());
    }
    if (field->number() == onnx::tensor_type::kShape) type.axes = parse_axes(field->bytes());
  }
  return type;
}

ValueType parse_type(std::string_view message, int depth);

ValueType parse_container_type(ValueKind kind, std::string_view message, int depth) {
  const bool is_map = kind == ValueKind::kMap;
  const std::uint64_t contents =
      is_map ? +onnx::map_type::kValueType : +onnx::container_type::kElementType;
  ValueType type{kind};
  for (Reader reader(message); const auto field = reader.next();) {
    if (field->number() == contents) {
      type.contained.clear();
      type.contained.push_back(parse_type(field->bytes(), depth + 1));
    } else if (is_map && field->number() == onnx::map_type::kKeyType) {
      type.element = static_cast<ElementType>(field->integer());
    }
  }
  return type;
}

ValueType parse_type(std::string_view message, int depth) {
  if (depth > kMaxNesting) throw Malformed("types are nested too deeply");
  using enum ValueKind;
  for (Reader reader(message); const auto field = reader.next();) {
    switch (field->number()) {
      case onnx::type::kTensor: return parse_tensor_type(kTensor, field->bytes());
      case onnx::type::kSparseTensor: return parse_tensor_type(kSparse, field->bytes());
      case onnx::type::kSequence: return parse_container_type(kSequence, field->bytes(), depth);
      case onnx::type::kMap: return parse_container_type(kMap, field->bytes(), depth);
      case onnx::type::kOptional: return parse_container_type(kOptional, field->bytes(), depth);
      default: break;
    }
  }
  return {};
}

}  // namespace

ValueInfo parse_value_info(std::string_view message) {
  ValueInfo value;
  for (Reader reader(message); const auto field = reader.next();) {
    if (field->number() == onnx::value_info::kName) value.name = field->bytes();
    if (field->number() == onnx::value_info::kType) value.type = parse_type(field->bytes(), 0);
  }
  return value;
}

std::pair<std::string_view, std::string_view> parse_entry(std::string_view message) {
  return {protobuf::bytes_of(message, onnx::entry::kKey),
          protobuf::bytes_of(message, onnx::entry::kValue)};
}

ExternalPlace external_place(const TensorHeader& header) {
  std::map<std::string_view, std::string_view> entries;
  for (const std::string_view entry : header.external_data) entries.insert(parse_entry(entry));
  return {std::string(entries["location"]), leading_number(entries["offset"]).value_or(0)};
}

}  // namespace ort_runner
