#include "model/editing/output_types.hpp"

namespace ort_runner {
namespace {

// Of operators whose output has one type, whatever they read.
std::optional<ElementType> fixed_type(std::string_view op, std::size_t output) {
  using enum ElementType;
  if (is_one_of(op, "Shape Size ArgMax ArgMin NonZero NonMaxSuppression") ||
      (output > 0 && is_one_of(op, "TopK MaxPool Unique"))) {
    return kInt64;
  }
  if (is_one_of(op, "Equal Greater GreaterOrEqual Less LessOrEqual IsNaN IsInf") ||
      (output > 0 && op == "Dropout")) {
    return kBool;
  }
  if (is_one_of(op, "MatMulInteger ConvInteger") ||
      (output == 1 && op.ends_with("EmbedLayerNormalization"))) {
    return kInt32;
  }
  if (op == "DynamicQuantizeLinear") return output == 1 ? kFloat32 : kUint8;
  if (contains(op, "Sequence") || contains(op, "Optional") ||
      is_one_of(op, "If Loop Scan ZipMap LabelEncoder CategoryMapper") ||
      op.ends_with("Classifier")) {
    return kUndefined;
  }
  return std::nullopt;
}

}  // namespace

ElementType output_type(const StoredModel& model, const StoredNode& node, std::size_t output) {
  const std::string_view op =
      node.op.starts_with("ms.") ? std::string_view(node.op).substr(3) : std::string_view(node.op);
  const auto input = [&](std::size_t i) {
    return i < node.inputs.size() ? model.type_of(node.inputs[i]) : ElementType::kUndefined;
  };
  if (const auto fixed = fixed_type(op, output)) return *fixed;
  for (const char* name : {"to", "dtype", "output_dtype"}) {
    if (const auto type = node.integer(name).value_or(0)) return static_cast<ElementType>(type);
  }
  if (op == "ConstantOfShape") {
    const NestedAttribute* fill = node.attribute("value");
    return fill == nullptr ? ElementType::kFloat32 : fill->value.type;
  }
  if (op == "QuantizeLinear") {
    return input(2) == ElementType::kUndefined ? ElementType::kUint8 : input(2);
  }
  if (op == "QGemm") return node.inputs.size() > 8 ? input(8) : ElementType::kFloat32;
  if (is_one_of(op, "Where CastLike DequantizeLinear QLinearConcat QLinearWhere")) {
    return input(1);
  }
  if (is_one_of(
          op,
          "OneHot GatherBlockQuantized EmbedLayerNormalization QAttention MatMulIntegerToFloat")) {
    return input(2);
  }
  return op == "QEmbedLayerNormalization" ? ElementType::kFloat32 : input(0);
}

}  // namespace ort_runner
