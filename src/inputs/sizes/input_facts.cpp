#include "inputs/sizes/input_facts.hpp"

#include "inputs/data/data_source.hpp"

namespace ort_runner {

void describe_inputs(const Graph& graph, const std::vector<PlannedInput>& inputs,
                     const AxisTable& table, const KnownValues& known, Inference& inference) {
  std::size_t slot = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const InputRecipe& recipe = inputs[i].recipe;
    const ElementType type =
        recipe.key_type == ElementType::kUndefined ? recipe.type : recipe.key_type;
    Facts facts = facts_of({recipe.shape});
    for (; slot < table.slots().size() && table.slots()[slot].input == i; ++slot) {
      const std::size_t index = table.slots()[slot].variable;
      const AxisVariable& variable = table.variables()[index];
      (*facts.shape)[table.slots()[slot].position] = {static_cast<double>(variable.size),
                                                      AxisTable::bit(index) | variable.operands,
                                                      static_cast<std::int32_t>(slot)};
    }
    facts.literal = nullptr;
    facts.is_text = type == ElementType::kString;
    facts.is_integer = !facts.is_text && element_kind(type) != ElementKind::kFloat;
    facts.from_values = true;
    facts.items = {static_cast<double>(recipe.items)};
    const double count = facts.count().value;
    if (count <= kMostKeptFloats && recipe.container == Container::kNone) {
      Quantities elements(static_cast<std::size_t>(count), {.input = static_cast<std::int32_t>(i)});
      if (const auto found = known.find(i);
          found != known.end() && found->second.numbers.size() == elements.size()) {
        for (std::size_t at = 0; at < elements.size(); ++at)
          elements[at] = {found->second.numbers[at]};
      }
      facts.set_elements(std::move(elements));
    }
    if (recipe.container == Container::kAbsent && inputs[i].declared.has_default) continue;
    if (const auto value = graph.inputs.find(recipe.name); value != graph.inputs.end()) {
      inference.set_input(value->second, std::move(facts));
    }
  }
}

std::optional<Literal> small_values(const InputRecipe& recipe) {
  const auto count = element_count(recipe.shape);
  if (!count || *count > kMostKeptFloats || recipe.container != Container::kNone) {
    return std::nullopt;
  }
  return literal_of(make_inputs({recipe}).front().tensor);
}

}  // namespace ort_runner
