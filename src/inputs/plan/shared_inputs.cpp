#include "inputs/plan/shared_inputs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "formats/elements.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

bool differ_only_in_precision(ElementType a, ElementType b) {
  const auto family = [](ElementType type) {
    const ElementKind kind = element_kind(type);
    return kind == ElementKind::kUnsigned ? ElementKind::kSigned : kind;
  };
  return family(a) == family(b) && family(a) != ElementKind::kOther;
}

bool can_take(const PlannedInput& source, const ValueType& declared) {
  if (!shape_fits(declared, source.recipe.shape)) return false;
  if (type_name(declared) == type_name(source.declared)) return true;
  return declared.kind == ValueKind::kTensor && source.declared.kind == ValueKind::kTensor &&
         differ_only_in_precision(declared.element, source.recipe.type);
}

InputRecipe redirect(const InputRecipe& source, const ValueInfo& input) {
  InputRecipe recipe = origin_of(source);
  if (recipe.name != input.name) recipe.origin_name = std::exchange(recipe.name, input.name);
  if (input.type.kind == ValueKind::kTensor && recipe.type != input.type.element) {
    recipe.origin_type = std::exchange(recipe.type, input.type.element);
  }
  return recipe;
}

PlannedInput redirect(PlannedInput planned, const ValueInfo& input) {
  planned.recipe = redirect(planned.recipe, input);
  planned.declared = input.type;
  planned.content_hash.reset();
  if (planned.recipe.origin_type) {
    planned.reason += ", converted from " + type_name(*planned.recipe.origin_type);
  }
  const auto is_fixed = [&](std::size_t axis) {
    return !input.type.axes || !input.type.axes->at(axis).is_open();
  };
  std::erase_if(planned.default_axes, is_fixed);
  std::erase_if(planned.guessed_axes, is_fixed);
  std::erase_if(planned.open_axes, [&](const OpenAxis& axis) { return is_fixed(axis.position); });
  return planned;
}

// For each input, the position of the baseline's that feeds it. Empty if there are too few.
std::optional<std::vector<std::size_t>> pair_inputs(const InputPlan& baseline,
                                                    const std::vector<ValueInfo>& inputs) {
  std::set<std::string_view> names;
  for (const ValueInfo& input : inputs) names.insert(input.name);
  std::map<std::string_view, std::size_t> by_name;
  std::vector<std::size_t> unnamed;
  for (std::size_t i = baseline.inputs.size(); i-- > 0;) {
    const std::string& name = baseline.inputs[i].recipe.name;
    by_name[name] = i;
    if (!names.contains(name)) unnamed.push_back(i);
  }
  std::vector<std::size_t> sources;
  for (const ValueInfo& input : inputs) {
    if (const auto found = by_name.find(input.name); found != by_name.end()) {
      sources.push_back(found->second);
    } else if (inputs.size() == baseline.inputs.size() && !unnamed.empty()) {
      sources.push_back(unnamed.back());
      unnamed.pop_back();
    } else {
      return std::nullopt;
    }
  }
  return sources;
}

}  // namespace

std::optional<InputPlan> share_all_inputs(const InputPlan& baseline,
                                          const std::vector<ValueInfo>& inputs) {
  const auto sources = pair_inputs(baseline, inputs);
  if (!sources) return std::nullopt;
  InputPlan plan;
  plan.further_sets.resize(baseline.further_sets.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::size_t source = (*sources)[i];
    if (!can_take(baseline.inputs[source], inputs[i].type)) return std::nullopt;
    plan.inputs.push_back(redirect(baseline.inputs[source], inputs[i]));
    for (std::size_t set = 0; set < plan.further_sets.size(); ++set) {
      plan.further_sets[set].push_back(redirect(baseline.further_sets[set][source], inputs[i]));
    }
  }
  plan.axis_sizes = agreed_axis_sizes(plan.inputs);
  plan.cycle = baseline.cycle;
  if (!plan.cycle.empty()) {
    std::erase_if(plan.axis_sizes,
                  [&](const auto& entry) { return !baseline.axis_sizes.contains(entry.first); });
  }
  return plan;
}

void share_some_inputs(const InputPlan& baseline, InputPlan& plan) {
  std::map<std::string_view, const PlannedInput*> by_name;
  for (const PlannedInput& input : baseline.inputs) by_name[input.recipe.name] = &input;
  for (PlannedInput& input : plan.inputs) {
    const auto source = by_name.find(input.recipe.name);
    if (source != by_name.end() && source->second->recipe.shape == input.recipe.shape &&
        can_take(*source->second, input.declared)) {
      input = redirect(*source->second, {input.recipe.name, input.declared});
    }
  }
}

bool have_same_inputs(const InputPlan& a, const InputPlan& b, std::size_t set) {
  const auto origins = [&](const InputPlan& plan) {
    std::map<std::string, InputRecipe> by_name;
    for (const InputRecipe& recipe : plan.recipes(set)) {
      InputRecipe origin = origin_of(recipe);
      by_name[origin.name] = origin;
    }
    return by_name;
  };
  return origins(a) == origins(b);
}

InputRecipe origin_of(InputRecipe recipe) {
  recipe.name = std::exchange(recipe.origin_name, std::nullopt).value_or(recipe.name);
  recipe.type = std::exchange(recipe.origin_type, std::nullopt).value_or(recipe.type);
  return recipe;
}

Tensor convert(const Tensor& tensor, ElementType type) {
  Tensor converted(type, tensor.shape());
  std::ranges::fill(converted.bytes(), 0);
  for (std::size_t i = 0; i < tensor.count(); ++i) {
    set_bits(converted, i, encode(type, element_at(tensor, i)));
  }
  return converted;
}

}  // namespace ort_runner
