#include "model/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/elements.hpp"
#include "model/nested_graph.hpp"

namespace ort_runner {
namespace {

// Returns whether the element is to be kept.
bool count_element(Literal& literal) {
  if (literal.shape.size() != 1) literal.shape = {0};
  return std::cmp_less_equal(++literal.shape[0], kMostKeptIntegers);
}

}  // namespace

void Literal::add(std::int64_t value) {
  is_integer = true;
  if (integers.size() < kMostKeptIntegers) integers.push_back(value);
  add(static_cast<double>(value));
}

void Literal::add(double value) {
  largest = std::max(largest, value);
  if (count_element(*this)) numbers.push_back(value);
}

void Literal::add(std::string_view value) {
  if (count_element(*this)) strings.emplace_back(value.substr(0, kMostKeptCharacters));
}

Literal literal_of(const Tensor& tensor) {
  Literal literal{.type = tensor.type(),
                  .is_integer = element_kind(tensor.type()) != ElementKind::kFloat};
  for (std::size_t i = 0; i < tensor.count(); ++i) {
    if (tensor.type() == ElementType::kString) {
      literal.add(tensor.strings()[i]);
    } else if (tensor.type() == ElementType::kInt64) {
      literal.add(static_cast<std::int64_t>(bits_at(tensor, i)));
    } else if (literal.is_integer) {
      literal.add(to_integer(element_at(tensor, i)));
    } else {
      literal.add(element_at(tensor, i));
    }
  }
  literal.shape = tensor.shape();
  return literal;
}

bool is_worth_keeping(ElementType type, const Shape& shape) {
  const bool is_list =
      type == ElementType::kInt64 || type == ElementType::kInt32 || type == ElementType::kString;
  const auto count = element_count(shape);
  const bool is_readable =
      type == ElementType::kString || element_kind(type) != ElementKind::kOther;
  return is_readable && count && *count <= (is_list ? kMostKeptIntegers : kMostKeptFloats);
}

std::string operator_name(std::string_view domain, std::string_view op_type) {
  if (domain.empty() || domain.starts_with("ai.onnx")) return std::string(op_type);
  return fmt::format("{}.{}", domain == "com.microsoft" ? "ms" : domain, op_type);
}

const NestedAttribute* NestedNode::attribute(std::string_view wanted) const {
  const auto found = std::ranges::find(attributes, wanted, &NestedAttribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

std::optional<std::int64_t> NestedNode::integer(std::string_view wanted) const {
  const NestedAttribute* found = attribute(wanted);
  if (found == nullptr || found->value.integers.empty()) return std::nullopt;
  return found->value.integers.front();
}

std::string_view NestedNode::text(std::string_view wanted) const {
  const NestedAttribute* found = attribute(wanted);
  if (found == nullptr || found->value.strings.empty()) return "";
  return found->value.strings.front();
}

bool is_one_of(std::string_view op, std::string_view ops) {
  for (std::size_t at = ops.find(op); !op.empty() && at != std::string_view::npos;
       at = ops.find(op, at + 1)) {
    const std::size_t end = at + op.size();
    if ((at == 0 || ops[at - 1] == ' ') && (end == ops.size() || ops[end] == ' ')) return true;
  }
  return false;
}

std::string node_text(const Node& node) {
  return fmt::format("{} '{}'", node.op.substr(node.op.rfind('.') + 1), node.name);
}

}  // namespace ort_runner
