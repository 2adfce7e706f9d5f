#include "rules/uses.hpp"

#include <algorithm>
#include <set>

#include "rules/rule_index.hpp"

namespace ort_runner {
namespace {

// The operands, by position, whose values decide how much an operator and those after it do.
bool decides_work(const NodeView& view) {
  static const std::map<std::string_view, std::vector<std::size_t>> kOperands{
      {"If", {0}},
      {"Loop", {0, 1}},
      {"NonZero", {0}},
      {"NonMaxSuppression", {0, 1, 2, 3, 4}},
      {"Unique", {0}},
      {"Compress", {1}},
      {"Range", {0, 1, 2}},
      {"ConstantOfShape", {0}},
      {"Expand", {1}},
      {"Tile", {1}},
      {"Slice", {1, 2}},
      {"TopK", {1}},
      {"Resize", {2, 3}},
      {"ms.BeamSearch", {0}},
      {"ms.GreedySearch", {0}},
      {"ms.WhisperBeamSearch", {0}}};
  const auto found = kOperands.find(view.node().op);
  if (found == kOperands.end()) return false;
  // A loop's body gives the next condition as its first output.
  const double own_inputs = view.number("own_inputs", -1);
  if (own_inputs >= 0 && own_inputs < static_cast<double>(view.input_count()) &&
      view.in(static_cast<std::size_t>(own_inputs)).from_values) {
    return true;
  }
  return std::ranges::any_of(found->second, [&](std::size_t i) { return view.in(i).from_values; });
}

}  // namespace

void Use::ask(std::size_t input, Demand demand) {
  if (in(input).from_values) add_demand(demands_[node().inputs[input]], std::move(demand));
}

void Use::need(std::size_t input, Domain domain, std::string why, Role role) {
  ask(input, {{{std::move(domain)}}, std::move(why), Strength::kNeed, role});
}

void Use::wish(std::size_t input, Domain domain, std::string why, Role role) {
  ask(input, {{{std::move(domain)}}, std::move(why), Strength::kWish, role});
}

void Use::hint(std::size_t input, Domain domain, std::string why, Role role) {
  ask(input, {{{std::move(domain)}}, std::move(why), Strength::kHint, role});
}

void Use::need_list(std::size_t input, std::string why,
                    const std::function<double(double, double)>& element, Role role) {
  const double count = in(input).count().value;
  if (!in(input).from_values || count > kMostKeptIntegers) return;
  std::vector<double> values(static_cast<std::size_t>(to_integer(count)));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = element(static_cast<double>(i), count);
  }
  ask(input, {list_of(values), std::move(why), Strength::kNeed, role});
}

double Use::declared(double axis, double fallback) const {
  if (node().outputs.empty()) return fallback;
  const auto found = graph_.declared_outputs.find(node().outputs.front());
  if (found == graph_.declared_outputs.end()) return fallback;
  const double size = facts_of({found->second}).size(axis).value;
  return size > 0 ? size : fallback;
}

void pass_on(Use& use, std::size_t input, Demand demand) {
  const Facts& source = use.in(input);
  const ValuePattern& pattern = demand.values;
  const bool same_columns =
      pattern.stride == 1 && source.size(-1).value == static_cast<double>(pattern.domains.size());
  if (pattern.domains.size() > 1 && !same_columns &&
      source.count().value != use.result().count().value) {
    const auto common = common_domain(pattern);
    if (!common) return;
    demand.values = {{*common}};
  }
  use.ask(input, std::move(demand));
}

std::vector<Demands> find_demands(const Graph& graph, const Inference& inference) {
  static const RuleIndex<void(Use&)> kOwn{operand_rules(), shape_operand_rules(),
                                          fused_operand_rules()};
  static const RuleIndex<void(Use&, std::size_t, const Demand&)> kCarried{layout_carry_rules(),
                                                                          arithmetic_carry_rules()};
  std::vector<Demands> demands(graph.value_count);
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    Use use(*node, graph, inference.facts(), demands);
    auto* const carry = kCarried.find(node->op);
    for (std::size_t i = 0; carry != nullptr && i < node->outputs.size(); ++i) {
      if (node->outputs[i] == kNoValue) continue;
      for (const auto& demand : std::exchange(demands[node->outputs[i]], {})) {
        if (demand) carry(use, i, *demand);
      }
    }
    if (auto* const own = kOwn.find(node->op)) own(use);
  }
  return demands;
}

std::vector<ValueDependence> find_dependences(const Graph& graph, const Inference& inference) {
  static const std::set<std::string_view> kKeepsTruth{"Identity", "Cast", "Squeeze", "Unsqueeze",
                                                      "Reshape"};
  std::map<ValueId, std::string_view> input_behind;
  for (const auto& [name, value] : graph.inputs) input_behind[value] = name;
  std::vector<ValueDependence> found;
  for (const Node& node : graph.nodes) {
    const auto input = input_behind.find(node.inputs.empty() ? kNoValue : node.inputs.front());
    if (input != input_behind.end() && !node.outputs.empty() && kKeepsTruth.contains(node.op)) {
      input_behind[node.outputs.front()] = input->second;
    }
    const NodeView view(node, inference.facts());
    if (!decides_work(view) || inference.runs(node) == false) continue;
    found.push_back({node.name, node.op.substr(node.op.rfind('.') + 1)});
    if (const Quantity condition = view.in(0).scalar(); node.op == "If" && condition.is_known()) {
      found.back().branch = condition.value != 0 ? "then_branch" : "else_branch";
      if (input != input_behind.end()) found.back().input = input->second;
    }
  }
  return found;
}

std::vector<std::string> inputs_feeding(const Graph& graph, std::size_t node) {
  std::vector<bool> feeds(graph.value_count);
  const auto is_marked = [&](ValueId value) { return value != kNoValue && feeds[value]; };
  for (std::size_t i = node + 1; i-- > 0;) {
    if (i != node && std::ranges::none_of(graph.nodes[i].outputs, is_marked)) continue;
    for (const ValueId input : graph.nodes[i].inputs) {
      if (input != kNoValue) feeds[input] = true;
    }
  }
  std::vector<std::string> names;
  for (const auto& [name, value] : graph.inputs) {
    if (feeds[value]) names.push_back(name);
  }
  return names;
}

}  // namespace ort_runner
