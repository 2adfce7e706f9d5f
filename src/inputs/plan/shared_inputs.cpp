#include "inputs/plan/shared_inputs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "inputs/plan/conversions.hpp"
#include "inputs/sizes/shapes.hpp"
#include "inputs/sizes/stated_sizes.hpp"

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
  const bool is_absent = source.recipe.container == Container::kAbsent;
  if (is_absent && source.declared.has_default != declared.has_default) return false;
  if (!is_absent && !shape_fits(declared, source.recipe.shape)) return false;
  if (type_name(declared) == type_name(source.declared)) return true;
  return declared.kind == ValueKind::kTensor && source.declared.kind == ValueKind::kTensor &&
         differ_only_in_precision(declared.element, source.recipe.type);
}

bool fixes_open_axis(const ValueType& twin, const ValueType& own) {
  const auto is_as_open = [](const Axis& a, const Axis& b) { return a.is_open() || !b.is_open(); };
  return twin.axes && own.axes && twin.axes->size() == own.axes->size() &&
         !std::ranges::equal(*twin.axes, *own.axes, is_as_open);
}

bool could_share_a_shape(const ValueType& a, const ValueType& b) {
  return a.axes && b.axes && std::ranges::equal(*a.axes, *b.axes, [](const Axis& x, const Axis& y) {
           return x.is_open() || y.is_open() || x.size == y.size;
         });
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
  const bool takes_fixed_sizes = fixes_open_axis(planned.declared, input.type);
  if (takes_fixed_sizes) planned.reason += "; at the sizes that are fixed in the baseline";
  planned.declared = input.type;
  if (planned.recipe.origin_type && !contains(planned.reason, ", converted from ")) {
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

// For each of the model's inputs, the type of the twin's. Empty if they cannot take the same
// shapes.
std::vector<ValueType> types_in_twin(const ModelInfo& model, const ModelInfo& twin) {
  Words names;
  names.reserve(twin.inputs.size());
  for (const ValueInfo& input : twin.inputs) names.push_back(input.name);
  std::vector<ValueType> types;
  for (const std::size_t i :
       pair_inputs(names, model.inputs).value_or(std::vector<std::size_t>())) {
    if (!could_share_a_shape(model.inputs[types.size()].type, twin.inputs[i].type)) return {};
    types.push_back(twin.inputs[i].type);
  }
  return types;
}

}  // namespace

std::optional<std::vector<std::size_t>> pair_inputs(const Words& others,
                                                    const std::vector<ValueInfo>& inputs) {
  std::set<std::string_view> names;
  for (const ValueInfo& input : inputs) names.insert(input.name);
  std::map<std::string_view, std::size_t> by_name;
  std::vector<std::size_t> unnamed;
  for (std::size_t i = others.size(); i-- > 0;) {
    const std::string& name = others[i];
    by_name[name] = i;
    if (!names.contains(name)) unnamed.push_back(i);
  }
  std::vector<std::size_t> sources;
  for (const ValueInfo& input : inputs) {
    if (const auto found = by_name.find(input.name); found != by_name.end()) {
      sources.push_back(found->second);
    } else if (inputs.size() == others.size() && !unnamed.empty()) {
      sources.push_back(unnamed.back());
      unnamed.pop_back();
    } else {
      return std::nullopt;
    }
  }
  return sources;
}

void add_twin_sizes(const ModelInfo& model, const ModelInfo& twin, const AxisSizes& dims,
                    StatedSizes& stated) {
  const std::vector<ValueType> types = types_in_twin(model, twin);
  if (types.empty() || twin.file.path == model.file.path) return;
  TwinSizes given{.source = "given for " + twin.file.path};
  TwinSizes fixed{.source = "fixed in " + twin.file.path};
  for (std::size_t i = 0; i < types.size(); ++i) {
    const std::string& name = model.inputs[i].name;
    for (const Axis& axis : *types[i].axes) {
      const auto dim = axis.is_open() ? dims.find(axis.name) : dims.end();
      given.shapes[name].push_back(dim == dims.end() ? kOpenSize : dim->second);
      fixed.shapes[name].push_back(axis.size);
    }
  }
  stated.of_twins.insert(stated.of_twins.begin(), std::move(given));
  stated.of_twins.push_back(std::move(fixed));
  for (StatedSize size : read_stated_sizes(twin).by_role) {
    size.source += ", for " + twin.file.path;
    stated.by_role.push_back(std::move(size));
  }
}

void drop_dims_of_twin(const ModelInfo& model, const ModelInfo& twin, AxisSizes& dims) {
  const std::vector<ValueType> types = types_in_twin(model, twin);
  AxisSizes own_sizes;  // by the twin's names
  std::set<std::string> own_names;
  for (std::size_t i = 0; i < types.size(); ++i) {
    for (std::size_t at = 0; at < types[i].axes->size(); ++at) {
      const Axis& own = model.inputs[i].type.axes->at(at);
      if (own.is_open()) own_names.insert(own.name);
      own_sizes[types[i].axes->at(at).name] = own.size;
    }
  }
  std::erase_if(dims, [&](const auto& dim) {
    const auto own = own_sizes.find(dim.first);
    return own != own_sizes.end() && !own_names.contains(dim.first) &&
           (own->second == kOpenSize || own->second == dim.second);
  });
}

bool has_given_sizes(const InputPlan& plan, const InputSettings& settings) {
  return std::ranges::all_of(settings.dims, [&](const auto& dim) {
    const auto planned = plan.axis_sizes.find(dim.first);
    return planned == plan.axis_sizes.end() || planned->second == dim.second;
  });
}

std::optional<InputPlan> share_all_inputs(const InputPlan& baseline,
                                          const std::vector<ValueInfo>& inputs) {
  Words names;
  names.reserve(baseline.inputs.size());
  for (const PlannedInput& input : baseline.inputs) names.push_back(input.recipe.name);
  const auto sources = pair_inputs(names, inputs);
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

}  // namespace ort_runner
