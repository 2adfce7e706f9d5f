#include "core/signature.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace ort_runner {

std::string type_name(const ValueType& type) {
  const std::string inner = type.contained.empty() ? "unknown" : type_name(type.contained.front());
  switch (type.kind) {
    case ValueKind::kTensor: return type_name(type.element);
    case ValueKind::kSparse: return fmt::format("sparse<{}>", type_name(type.element));
    case ValueKind::kSequence: return fmt::format("sequence<{}>", inner);
    case ValueKind::kMap: return fmt::format("map<{}, {}>", type_name(type.element), inner);
    case ValueKind::kOptional: return fmt::format("optional<{}>", inner);
    case ValueKind::kUnknown: break;
  }
  return "unknown";
}

std::optional<Shape> declared_shape(const ValueType& type) {
  if (!type.axes) return std::nullopt;
  Shape shape;
  for (const Axis& axis : *type.axes) shape.push_back(axis.size);
  return shape;
}

std::string axes_text(const std::vector<Axis>& axes) {
  std::vector<std::string> words;
  for (const Axis& axis : axes) {
    if (axis.is_open()) {
      words.push_back(axis.name.empty() ? "?" : axis.name);
    } else {
      words.push_back(std::to_string(axis.size));
    }
  }
  return fmt::format("[{}]", fmt::join(words, ", "));
}

void Weights::add(std::string_view name, ElementType type, const Shape& shape) {
  constexpr std::size_t kLargestKept = 5;
  const std::uint64_t bytes = byte_size(type, shape).value_or(0);
  if (bytes == 0) return;
  by_type[type].elements += element_count(shape).value_or(0);
  by_type[type].bytes += bytes;
  if (largest.size() == kLargestKept && bytes <= largest.back().bytes) return;
  const auto place = std::ranges::upper_bound(largest, bytes, std::greater(), &WeightTensor::bytes);
  largest.insert(place, {std::string(name), type, shape, bytes});
  if (largest.size() > kLargestKept) largest.pop_back();
}

}  // namespace ort_runner
