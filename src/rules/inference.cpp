#include "rules/inference.hpp"

#include <fmt/format.h>

#include <array>

#include "rules/rule_index.hpp"

namespace ort_runner {
namespace {

using enum Conflict::Kind;

// Rules may rely on this: sizes are whole, and elements match the shape.
void drop_nonsense(Facts& facts) {
  constexpr double kLargestSize = 0x1p53;
  if (facts.rank() > kMaxRank) facts.shape.reset();
  for (std::size_t i = 0; i < facts.rank(); ++i) {
    Quantity& size = (*facts.shape)[i];
    if (size.value < 0 || size.value > kLargestSize) size = {};
    size = rounded_down(size);
  }
  if (facts.elements.empty()) return;
  const std::size_t count = facts.elements.size();
  if (count > kMostKeptIntegers || facts.count().value != static_cast<double>(count))
    facts.elements = {};
}

}  // namespace

std::string conflict_text(const Graph& graph, const Conflict& conflict) {
  constexpr std::array kNeeds{"a size of", "at least", "at most", "a multiple of", "a size of"};
  return fmt::format("{} needs {} {} where it gets {}",
                     node_text(graph.nodes.at(conflict.place.first)),
                     kNeeds.at(static_cast<std::size_t>(conflict.kind)), conflict.wanted.value,
                     conflict.got.value);
}

Facts& Step::out(std::size_t output) {
  const bool is_there = output < node().outputs.size() && node().outputs[output] != kNoValue;
  return is_there ? writable_[node().outputs[output]] : unused_;
}

void Step::check(bool fails, Conflict::Kind kind, const Quantity& got, const Quantity& wanted) {
  ++checks_;
  // No size of an input can settle a conflict between constants.
  if (!fails || (got.variables | wanted.variables) == 0) return;
  conflicts.push_back({{0, checks_}, kind, got, wanted});
  if (kind == kEqual && got.variables == 0) {
    std::swap(conflicts.back().got, conflicts.back().wanted);
  }
}

Quantity Step::agree(const Quantity& got, const Quantity& wanted) {
  check(got.value < wanted.value || got.value > wanted.value, kEqual, got, wanted);
  if (got.input >= 0 && wanted.is_known()) lengths.emplace_back(got.input, wanted.value);
  if (wanted.input >= 0 && got.is_known()) lengths.emplace_back(wanted.input, got.value);
  return got.is_known() ? got : wanted;
}

Quantity Step::broadcast(const Quantity& a, const Quantity& b) {
  const bool a_gives_way = a.is_fixed_at(1) || (a.value == 1 && b.value > 1);
  const bool b_gives_way = b.is_fixed_at(1) || (b.value == 1 && a.value > 1);
  if (!a_gives_way && !b_gives_way) {
    const Quantity size = agree(a, b);
    // Beside an unknown size, a 1 says nothing about the result.
    return size.value == 1 && !(a.is_known() && b.is_known()) ? Quantity() : size;
  }
  const Quantity& small = a_gives_way ? a : b;
  const Quantity& large = a_gives_way ? b : a;
  check(small.variables != 0, kBroadcast, small, large);
  return large;
}

Quantities Step::broadcast(Quantities a, const Quantities& b) {
  if (a.size() < b.size()) a.insert(a.begin(), b.size() - a.size(), {1});
  const std::size_t first = a.size() - b.size();
  for (std::size_t i = 0; i < b.size(); ++i) a[first + i] = broadcast(a[first + i], b[i]);
  return a;
}

void Step::at_least(const Quantity& got, const Quantity& wanted) {
  check(got.value < wanted.value, kAtLeast, got, wanted);
}

void Step::at_most(const Quantity& got, const Quantity& wanted) {
  check(got.value > wanted.value, kAtMost, got, wanted);
}

void Step::multiple_of(const Quantity& got, const Quantity& wanted) {
  check(std::fmod(got.value, wanted.value) > 0, kMultiple, got, wanted);
}

void Step::keep_elements(std::size_t input) {
  keep_bounds(input);
  out().elements = in(input).elements;
  out().literal = in(input).literal;
}

void Step::keep_bounds(std::size_t input) {
  out().least = in(input).least;
  out().most = in(input).most;
}

Inference::Inference(const Graph& graph) : graph_(graph), facts_(graph.value_count) {
  static const RuleIndex<void(Step&)> kIndex{elementwise_shape_rules(), layout_shape_rules(),
                                             selection_shape_rules(), layer_shape_rules()};
  rules_.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) rules_.push_back(kIndex.find(node.op));
  for (const auto& [value, literal] : graph.constants) {
    if (value == kNoValue) continue;
    facts_[value] = facts_of(literal);
    drop_nonsense(facts_[value]);
  }
}

std::optional<Conflict> Inference::run(const std::function<bool(const Conflict&)>& matters) {
  lengths_.clear();
  for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
    ++work_;
    const Node& node = graph_.nodes[index];
    Step step(node, facts_);
    Facts blank{.is_integer = step.in(0).is_integer, .is_text = step.in(0).is_text};
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      blank.from_values |= step.in(i).from_values;
    }
    for (std::size_t i = 0; i < node.outputs.size(); ++i) step.out(i) = blank;
    if (rules_[index] != nullptr) rules_[index](step);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) drop_nonsense(step.out(i));
    lengths_.insert(step.lengths.begin(), step.lengths.end());
    for (Conflict& conflict : step.conflicts) {
      conflict.place.first = index;
      if (matters && runs(node) == true && matters(conflict)) return conflict;
    }
  }
  return std::nullopt;
}

std::optional<bool> Inference::runs(const Node& node) const {
  std::optional<bool> is_taken = true;
  for (std::int32_t at = node.branch; at != kNoBranch; at = graph_.branches[at].parent) {
    const Branch& branch = graph_.branches[at];
    const Quantity condition =
        branch.condition == kNoValue ? Quantity() : facts_[branch.condition].scalar();
    if (!condition.is_known()) is_taken.reset();
    if (condition.is_known() && (condition.value != 0) != branch.when) return false;
  }
  return is_taken;
}

}  // namespace ort_runner
