#include "inputs/loop/stream/reset_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/loop/stream/bookkeeping.hpp"
#include "inputs/sizes/shapes.hpp"
#include "rules/uses.hpp"

namespace ort_runner {
namespace {

bool is_one_per_stream(const Shape& shape) {
  return shape.empty() ||
         std::all_of(shape.begin() + 1, shape.end(), [](std::int64_t size) { return size == 1; });
}

bool is_all_zeros(const Facts& facts) { return facts.least.value == 0 && facts.most.value == 0; }

// Whether the node's other operands keep this one from its results.
bool is_switched_off(const NodeView& view, std::size_t position) {
  const Node& node = view.node();
  if (node.op == "Mul") return is_all_zeros(view.in(1 - position));
  if (position == 0 || !is_one_of(node.op, "If Where")) return false;
  const bool is_for_true = position <= node.outputs.size();
  return is_for_true ? is_all_zeros(view.in(0)) : view.in(0).least.value > 0;
}

// The results of `h - h * reset` where `reset` is all ones, which keep nothing of `h`.
std::set<ValueId> cancelled_values(const Graph& graph, const Inference& inference) {
  std::map<ValueId, ValueId> originals;  // of the products with ones
  std::set<ValueId> cancelled;
  for (const Node& node : graph.nodes) {
    if (node.inputs.size() != 2 || node.outputs.size() != 1) continue;
    const NodeView view(node, inference.facts());
    for (const std::size_t position : {0U, 1U}) {
      const Facts& factor = view.in(1 - position);
      if (node.op == "Mul" && factor.least.value == 1 && factor.most.value == 1)
        originals[node.outputs[0]] = node.inputs[position];
    }
    const auto original = originals.find(node.inputs[1]);
    if (node.op == "Sub" && original != originals.end() && original->second == node.inputs[0])
      cancelled.insert(node.outputs[0]);
  }
  return cancelled;
}

// The states that bear on no output in such a call.
Indices unread_states(const StageGraph& stage, const std::vector<Link>& states,
                      const std::vector<InputSketch>& call) {
  const Inference inference = stage.infer(call);
  const Graph& graph = stage.graph();
  const std::set<ValueId> cancelled = cancelled_values(graph, inference);
  std::vector<bool> is_read(graph.value_count);
  for (const auto& [name, value] : graph.outputs) is_read[value] = true;
  for (std::size_t index = graph.nodes.size(); index-- > 0;) {
    const Node& node = graph.nodes[index];
    const NodeView view(node, inference.facts());
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
      const ValueId operand = node.inputs[position];
      if (operand == kNoValue || is_read[operand] || is_one_of(node.op, "Shape Size") ||
          is_switched_off(view, position))
        continue;
      is_read[operand] = std::ranges::any_of(
          stage.flow().results({index, position}),
          [&](ValueId result) { return is_read[result] && !cancelled.contains(result); });
    }
  }
  Indices unread;
  for (const Link& link : states) {
    if (!is_read[stage.input_value(link.input)]) unread.push_back(link.input);
  }
  return unread;
}

bool differs_by_chunk(const InputPlan& plan, const InputRecipe& recipe) {
  return recipe.is_read() && std::ranges::any_of(plan.further_sets, [&](const auto& set) {
           return std::ranges::count(set, recipe) == 0;
         });
}

}  // namespace

bool only_gates(const StageGraph& stage, std::size_t input) {
  const auto shape = declared_shape(stage.inputs()[input].type);
  if (!shape || !is_one_per_stream(*shape) || (!shape->empty() && shape->front() > 1)) return false;
  const Flow& flow = stage.flow();
  std::vector<ValueId> waiting{stage.input_value(input)};
  std::set<ValueId> own{waiting.front()};
  bool gates = false;
  while (!waiting.empty()) {
    const ValueId value = waiting.back();
    waiting.pop_back();
    for (const Operand& use : flow.uses(value)) {
      const Node& node = flow.node(use);
      const bool meets_data = std::ranges::any_of(node.inputs, [&](ValueId other) {
        return other != kNoValue && stage.facts()[other].from_values && !own.contains(other);
      });
      const bool picks = use.position == 0 && is_one_of(node.op, "If Where");
      if (is_layer(node.op) || (meets_data && !picks && node.op != "Mul")) return false;
      gates |= meets_data;
      if (meets_data) continue;
      for (const ValueId result : flow.results(use)) {
        if (own.insert(result).second) waiting.push_back(result);
      }
    }
  }
  return gates;
}

void settle_reset_flags(const StageGraph& stage, const std::vector<Link>& states,
                        const InputSettings& settings, InputPlan& plan,
                        std::vector<Warning>& warnings) {
  // Such a state is made by the very branch that reads none.
  if (std::ranges::any_of(states, &Link::is_first_only)) return;
  std::vector<InputSketch> call = stage.sketches(plan);
  Indices generated;
  for (const PlannedInput& input : plan.inputs) {
    const InputRecipe& recipe = input.recipe;
    const std::size_t at = position_of(stage.inputs(), recipe.name).value();
    if (!is_one_per_stream(recipe.shape) || differs_by_chunk(plan, recipe))
      call[at].elements.clear();
    if (!call[at].elements.empty() && !recipe.is_read() && !has_given_values(recipe.name, settings))
      generated.push_back(at);
  }
  if (std::ranges::all_of(call, [](const InputSketch& one) { return one.elements.empty(); }))
    return;
  Indices unread = unread_states(stage, states, call);
  if (unread.empty()) return;
  for (const std::size_t flag : generated) {
    for (const int value : {0, 1}) {
      std::vector<InputSketch> other = call;
      std::ranges::fill(other[flag].elements, value);
      Indices fewer = unread_states(stage, states, other);
      if (fewer.size() >= unread.size()) continue;
      unread = std::move(fewer);
      call = std::move(other);
      set_in_all_sets(plan, stage.inputs()[flag].name, value, "lets the model read its state");
      plan.dependences = find_dependences(stage.graph(), stage.infer(call));
    }
  }
  for (InputSketch& input : call) input.elements.clear();
  const Indices never_read = unread_states(stage, states, call);
  Words names;
  for (const std::size_t state : unread) {
    if (std::ranges::count(never_read, state) == 0)
      names.push_back(fmt::format("'{}'", stage.inputs()[state].name));
  }
  if (names.empty()) return;
  warnings.push_back(
      {"state_frozen", fmt::format("No call reads the state in {}, since another input resets it "
                                   "each time. Give that input the value that it has mid-stream.",
                                   list_text(names))});
}

}  // namespace ort_runner
