#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "formats/elements.hpp"
#include "model/graph.hpp"

namespace ort_runner {

inline constexpr double kNotKnown = std::numeric_limits<double>::quiet_NaN();

// A size or an element, and where it comes from. It is a double so that an unknown one, NaN,
// spreads through arithmetic by itself and fails every comparison.
struct Quantity {
  double value = kNotKnown;
  std::uint64_t variables = 0;  // a bit for each open input axis that it depends on
  std::int32_t slot = -1;       // the open input axis whose very size it is
  std::int32_t input = -1;      // while unknown: the graph input whose very value it is

  bool is_known() const { return !is_nan(value); }
  bool is_fixed_at(double number) const { return value == number && variables == 0; }
};

using Quantities = std::vector<Quantity>;

// A result that depends on both operands.
inline Quantity mixed(double value, const Quantity& a, const Quantity& b) {
  return {value, a.variables | b.variables};
}

// An operation that changes nothing keeps the origin.
inline Quantity operator+(const Quantity& a, const Quantity& b) {
  if (a.is_fixed_at(0)) return b;
  return b.is_fixed_at(0) ? a : mixed(a.value + b.value, a, b);
}
inline Quantity operator-(const Quantity& a, const Quantity& b) {
  return b.is_fixed_at(0) ? a : mixed(a.value - b.value, a, b);
}
inline Quantity operator*(const Quantity& a, const Quantity& b) {
  if (a.is_fixed_at(1)) return b;
  return b.is_fixed_at(1) ? a : mixed(a.value * b.value, a, b);
}
inline Quantity operator/(const Quantity& a, const Quantity& b) {
  return b.is_fixed_at(1) ? a : mixed(b.value == 0 ? kNotKnown : a.value / b.value, a, b);
}
inline Quantity rounded_down(Quantity a) {
  a.value = std::floor(a.value);
  return a;
}
inline Quantity rounded_up(Quantity a) {
  a.value = std::ceil(a.value);
  return a;
}

// Of the sizes from `first` up to `end`.
Quantity product(const Quantities& sizes, std::size_t first = 0,
                 std::size_t end = std::numeric_limits<std::size_t>::max());

// What is known about a value before the model runs. Those of a sequence describe its items.
struct Facts {
  std::optional<Quantities> shape;
  Quantities elements;  // all of them or none; each may be unknown
  Quantity least;
  Quantity most;
  Quantity items;  // the length of a sequence
  bool is_integer = false;
  bool is_text = false;
  bool from_values = false;  // depends on the values of an input, not only on sizes
  const Literal* literal = nullptr;

  std::size_t rank() const { return shape ? shape->size() : 0; }
  Quantity count() const { return shape ? product(*shape) : Quantity(); }

  // A negative axis counts from the end. Empty if the tensor is not known to have it.
  std::optional<std::size_t> axis(double number) const;
  Quantity size(double axis_number) const;

  // Whether it is so low that, added to a score before a softmax, it hides that position.
  bool hides_scores() const { return most.value <= -1000; }

  // Its first element.
  Quantity scalar() const { return elements.empty() ? Quantity() : elements.front(); }

  // Also sets the bounds.
  void set_elements(Quantities values);
};

Facts facts_of(const Literal& literal);

// A node together with the facts about its values. Whatever is absent reads as unknown.
class NodeView {
 public:
  NodeView(const Node& viewed, const std::vector<Facts>& facts) : node_(viewed), facts_(facts) {}

  const Node& node() const { return node_; }
  std::size_t input_count() const { return node_.inputs.size(); }
  bool has(std::size_t input) const {
    return input < input_count() && node_.inputs[input] != kNoValue;
  }
  const Facts& in(std::size_t input) const;
  const Facts& result(std::size_t output = 0) const;

  const Literal* attribute(std::string_view name) const;
  double number(std::string_view name, double fallback, std::size_t index = 0) const;
  std::string_view text(std::string_view name) const;

  // A list that older opsets give as an attribute and newer ones as an input. It is empty if it is
  // absent, and there is none if its length is unknown.
  std::optional<Quantities> list(std::string_view name, std::size_t input) const;

 private:
  const Node& node_;
  const std::vector<Facts>& facts_;
};

// A rule for each operator in `ops`, which are separated by spaces.
template <class Function>
struct Rule {
  std::string_view ops;
  Function* apply;
};

}  // namespace ort_runner
