#include "inputs/plan/size_values.hpp"

#include <algorithm>

#include "inputs/plan/value_choice.hpp"
#include "rules/sizing.hpp"

namespace ort_runner {
namespace {

bool is_a_setting(const InputRecipe& recipe) {
  const auto count = element_count(recipe.shape).value_or(0);
  return recipe.container == Container::kNone && recipe.type != ElementType::kString &&
         (count == 1 || (recipe.shape.size() == 1 && count > 0 && count <= kMaxRank));
}

struct SizeTrial {
  std::vector<double> counts;  // of each operand's result, or -1 where that is not known
  bool fits = true;
  bool is_followed = true;  // the operands' values are known
};

SizeTrial try_values(const Flow& flow, const std::vector<Operand>& operands,
                     const std::vector<PlannedInput>& inputs, const AxisTable& sizes,
                     const KnownValues& known) {
  SizeTrial trial;
  Inference inference(flow.graph());
  describe_inputs(flow.graph(), inputs, sizes, known, inference);
  inference.run([&](const Conflict& conflict) {
    trial.fits &= conflict.kind == Conflict::Kind::kBroadcast;
    return false;
  });
  for (const Operand& operand : operands) {
    const NodeView view(flow.node(operand), inference.facts());
    const bool runs = inference.runs(view.node()) != false;
    const Quantity count = view.result().count();
    trial.counts.push_back(runs && count.is_known() ? count.value : -1);
    const Quantities& values = view.in(operand.position).elements;
    trial.is_followed &= !runs || std::ranges::any_of(values, &Quantity::is_known);
  }
  return trial;
}

// Whether the operand is also computed from some tensor of data, which then decides with it.
bool is_from_data(const Flow& flow, const Operand& operand,
                  const std::vector<PlannedInput>& inputs) {
  return std::ranges::any_of(inputs, [&](const PlannedInput& input) {
    const auto value = flow.graph().inputs.find(input.recipe.name);
    return !is_a_setting(input.recipe) && value != flow.graph().inputs.end() &&
           flow.reaches(value->second, flow.node(operand).inputs[operand.position]);
  });
}

}  // namespace

void mark_size_guesses(const Graph& graph, const AxisTable& sizes,
                       const std::vector<bool>& is_given, std::vector<PlannedInput>& inputs) {
  std::optional<Flow> flow;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    PlannedInput& input = inputs[i];
    const auto value = graph.inputs.find(input.recipe.name);
    if (is_given[i] || input.guesses_a_size || !is_a_setting(input.recipe) ||
        value == graph.inputs.end())
      continue;
    const Flow& uses = flow ? *flow : flow.emplace(graph);
    std::vector<Operand> operands = sizing_operands(uses, value->second);
    std::erase_if(operands, [&](const Operand& one) { return is_from_data(uses, one, inputs); });
    if (operands.empty()) continue;
    KnownValues known;
    for (std::size_t other = 0; other < inputs.size(); ++other) {
      const InputRecipe& recipe = inputs[other].recipe;
      if (auto values = is_a_setting(recipe) ? small_values(recipe) : std::nullopt)
        known[other] = std::move(*values);
    }
    // It is the length of the data, unless the graph asked for what no length can be.
    const std::vector<double>& numbers = known[i].numbers;
    if (axis_described_by(input.recipe, inputs) && !numbers.empty() && numbers.front() > 0)
      continue;
    const auto moved_by = [&](double change) {
      KnownValues moved = known;
      for (double& number : moved[i].numbers) number += change;
      return try_values(uses, operands, inputs, sizes, moved);
    };
    const SizeTrial own = moved_by(0);
    const SizeTrial less = moved_by(-1);
    const SizeTrial more = moved_by(1);
    // A position changes a size at most in one direction, where it leaves its table. A length that
    // must match the data is no choice.
    const bool sets_size = less.counts != own.counts && more.counts != own.counts;
    const bool is_free = less.fits || more.fits || !own.fits;
    input.guesses_a_size = own.is_followed ? sets_size && is_free : !input.values_guessed;
  }
}

}  // namespace ort_runner
