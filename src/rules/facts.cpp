#include "rules/facts.hpp"

#include <algorithm>

namespace ort_runner {
namespace {

const Facts& nothing_known() {
  static const Facts kNothing;
  return kNothing;
}

Quantities fixed(const std::vector<double>& numbers) {
  Quantities quantities;
  quantities.reserve(numbers.size());
  for (const double number : numbers) quantities.push_back({number});
  return quantities;
}

}  // namespace

Quantity product(const Quantities& sizes, std::size_t first, std::size_t end) {
  Quantity total{1};
  for (std::size_t i = first; i < std::min(end, sizes.size()); ++i) total = total * sizes[i];
  return total;
}

std::optional<std::size_t> Facts::axis(double number) const {
  const auto axes = static_cast<double>(rank());
  if (number < 0) number += axes;
  if (number >= 0 && number < axes) return static_cast<std::size_t>(number);
  return std::nullopt;
}

Quantity Facts::size(double axis_number) const {
  const auto position = axis(axis_number);
  return position ? (*shape)[*position] : Quantity();
}

void Facts::set_elements(Quantities values) {
  elements = std::move(values);
  least = most = scalar();
  for (const Quantity& element : elements) {
    if (!element.is_known() || element.value < least.value) least = element;
    if (!element.is_known() || element.value > most.value) most = element;
  }
}

Facts facts_of(const Literal& literal) {
  Facts facts{.shape = Quantities(), .is_integer = literal.is_integer, .literal = &literal};
  for (const std::int64_t size : literal.shape) facts.shape->push_back({static_cast<double>(size)});
  if (element_count(literal.shape) == literal.numbers.size()) {
    facts.set_elements(fixed(literal.numbers));
  }
  return facts;
}

const Facts& NodeView::in(std::size_t input) const {
  return has(input) ? facts_[node_.inputs[input]] : nothing_known();
}

const Facts& NodeView::result(std::size_t output) const {
  const bool is_there = output < node_.outputs.size() && node_.outputs[output] != kNoValue;
  return is_there ? facts_[node_.outputs[output]] : nothing_known();
}

const Literal* NodeView::attribute(std::string_view name) const {
  for (const auto& [key, value] : node_.attributes) {
    if (key == name) return &value;
  }
  return nullptr;
}

double NodeView::number(std::string_view name, double fallback, std::size_t index) const {
  const Literal* value = attribute(name);
  return value != nullptr && index < value->numbers.size() ? value->numbers[index] : fallback;
}

std::string_view NodeView::text(std::string_view name) const {
  const Literal* value = attribute(name);
  return value == nullptr || value->strings.empty() ? std::string_view() : value->strings.front();
}

std::optional<Quantities> NodeView::list(std::string_view name, std::size_t input) const {
  if (const Literal* value = attribute(name)) return fixed(value->numbers);
  if (!has(input)) return Quantities();
  if (!in(input).elements.empty()) return in(input).elements;
  const double count = in(input).count().value;
  if (count >= 0 && count <= 2 * kMaxRank) return Quantities(static_cast<std::size_t>(count));
  return std::nullopt;
}

}  // namespace ort_runner
