#include "inputs/loop/stage_graph.hpp"

#include <algorithm>

#include "inputs/sizes/input_facts.hpp"

namespace ort_runner {
namespace {

std::vector<ValueId> values_named(const std::vector<ValueInfo>& named,
                                  const std::map<std::string, ValueId>& ids) {
  std::vector<ValueId> values;
  values.reserve(named.size());
  for (const ValueInfo& value : named) values.push_back(ids.at(value.name));
  return values;
}

void add_inferred_sizes(const Facts& facts, ValueType& type) {
  if (!facts.shape || (type.axes && type.axes->size() != facts.rank())) return;
  if (!type.axes) type.axes.emplace(facts.rank());
  for (std::size_t axis = 0; axis < facts.rank(); ++axis) {
    const Quantity& size = (*facts.shape)[axis];
    Axis& declared = (*type.axes)[axis];
    if (declared.is_open() && size.value > 0) declared.size = to_integer(size.value);
  }
}

}  // namespace

Fit fit_of(const ValueType& output, const ValueType& input) {
  const bool is_typed = output.kind != ValueKind::kUnknown;
  if (input.kind != ValueKind::kTensor || input.element == ElementType::kString) return Fit::kNone;
  if (is_typed && (output.kind != input.kind || output.element != input.element)) return Fit::kNone;
  if (!output.axes || !input.axes) return Fit::kPossible;
  if (output.axes->size() != input.axes->size()) return Fit::kNone;
  Fit fit = Fit::kExact;
  for (std::size_t i = 0; i < input.axes->size(); ++i) {
    const Axis& made = (*output.axes)[i];
    const Axis& taken = (*input.axes)[i];
    if (made.size == taken.size) continue;
    if (!made.is_open() && !taken.is_open()) return Fit::kNone;
    fit = Fit::kPossible;
  }
  return fit;
}

std::string tensor_text(const ValueType& type) {
  return type_name(type) + (type.axes ? " " + axes_text(*type.axes) : "");
}

std::optional<bool> only_branch_reading(const StageGraph& stage, std::size_t input,
                                        ValueId condition) {
  const std::vector<Branch>& branches = stage.graph().branches;
  std::optional<bool> only;
  for (const Operand& use : stage.flow().uses(stage.input_value(input))) {
    std::int32_t at = stage.flow().node(use).branch;
    while (at != kNoBranch && branches[at].condition != condition) at = branches[at].parent;
    if (at == kNoBranch || only == !branches[at].when) return std::nullopt;
    only = branches[at].when;
  }
  return only;
}

std::optional<std::size_t> position_of(const std::vector<ValueInfo>& values,
                                       std::string_view name) {
  const auto found = std::ranges::find(values, name, &ValueInfo::name);
  if (found == values.end()) return std::nullopt;
  return static_cast<std::size_t>(found - values.begin());
}

StageGraph::StageGraph(const ModelInfo& model)
    : model_(model),
      graph_(*model.graph),
      input_values_(values_named(model.inputs, graph_.inputs)),
      output_values_(values_named(model.outputs, graph_.outputs)),
      flow_(graph_),
      open_(infer(sketches())),
      outputs_(model.outputs) {
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    add_inferred_sizes(facts()[output_values_[i]], outputs_[i].type);
  }
}

std::vector<std::int32_t> StageGraph::downstream(const std::vector<std::size_t>& starts) const {
  std::vector<ValueId> values;
  values.reserve(starts.size());
  for (const std::size_t input : starts) values.push_back(input_values_[input]);
  return flow_.distances(values);
}

std::vector<InputSketch> StageGraph::sketches() const {
  std::vector<InputSketch> all;
  all.reserve(inputs().size());
  for (const ValueInfo& input : inputs()) all.push_back({declared_shape(input.type)});
  return all;
}

std::vector<InputSketch> StageGraph::sketches(const InputPlan& plan) const {
  std::vector<InputSketch> all = sketches();
  for (const PlannedInput& input : plan.inputs) {
    InputSketch& sketch = all[position_of(inputs(), input.recipe.name).value()];
    sketch.shape = input.recipe.shape;
    if (auto values = small_values(input.recipe)) sketch.elements = std::move(values->numbers);
  }
  return all;
}

Inference StageGraph::infer(const std::vector<InputSketch>& sketched) const {
  Inference inference(graph_);
  for (std::size_t input = 0; input < sketched.size(); ++input) {
    const auto& [shape, numbers] = sketched[input];
    Facts known{.is_integer = !holds_floats(inputs()[input]), .from_values = true};
    if (shape && shape->size() <= kMaxRank) known.shape.emplace(shape->size());
    for (std::size_t axis = 0; axis < known.rank(); ++axis) {
      const std::int64_t size = (*shape)[axis];
      (*known.shape)[axis] = size == kOpenSize ? Quantity{.input = axis_id(input, axis)}
                                               : Quantity{static_cast<double>(size)};
    }
    Quantities elements;
    for (const double number : numbers) elements.push_back({number});
    if (known.count().value == static_cast<double>(elements.size())) known.set_elements(elements);
    inference.set_input(input_values_[input], std::move(known));
  }
  inference.run();
  return inference;
}

}  // namespace ort_runner
