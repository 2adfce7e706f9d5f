#include "inputs/sizes/shapes.hpp"

#include <set>

#include "core/text.hpp"
#include "inputs/sizes/expression.hpp"

namespace ort_runner {
namespace {

// Calls use(name, size) for each named open axis of a shape that fits.
template <class Use>
void for_named_axes(const ValueType& declared, const Shape& shape, const Use& use) {
  if (!declared.axes) return;
  for (std::size_t i = 0; i < std::min(shape.size(), declared.axes->size()); ++i) {
    const Axis& axis = (*declared.axes)[i];
    if (axis.is_open() && !axis.name.empty()) use(axis.name, shape[i]);
  }
}

void warn_of_unknown_dims(const std::vector<ValueInfo>& inputs, const AxisSizes& dims,
                          std::vector<Warning>& warnings) {
  std::set<std::string> known;
  for (const ValueInfo& input : inputs) {
    for_named_axes(input.type, declared_shape(input.type).value_or(Shape()),
                   [&](const std::string& name, std::int64_t) {
                     known.insert(name);
                     evaluate(name, [&](std::string_view operand) {
                       known.emplace(operand);
                       return 1.0;
                     });
                   });
  }
  for (const auto& [name, size] : dims) {
    if (known.contains(name)) continue;
    const auto nearest = nearest_name(name, {known.begin(), known.end()});
    const std::string hint = nearest ? fmt::format("Did you mean '{}'?", *nearest)
                                     : "Its inputs have no named axes; --shape sets unnamed ones.";
    warnings.push_back({"unknown_dim", fmt::format("--dim {}={} is ignored: the model has no input "
                                                   "axis of that name. {}",
                                                   name, size, hint)});
  }
}

void fill_open_axes(const std::vector<Axis>& axes, const AxisSizes& sizes, std::int64_t default_dim,
                    PlannedInput& input) {
  for (const Axis& axis : axes) {
    std::int64_t size = axis.size;
    if (const auto given = sizes.find(axis.name); axis.is_open() && given != sizes.end()) {
      size = given->second;
    } else if (axis.is_open()) {
      size = default_dim;
      input.default_axes.push_back(input.recipe.shape.size());
    }
    input.recipe.shape.push_back(size);
  }
}

}  // namespace

bool shape_fits(const ValueType& declared, const Shape& shape) {
  return !declared.axes ||
         std::ranges::equal(*declared.axes, shape, [](const Axis& axis, std::int64_t size) {
           return axis.is_open() || axis.size == size;
         });
}

void refuse_unknown_name(std::string_view flag, const std::string& name, std::string_view kind,
                         const std::vector<ValueInfo>& values) {
  Words names;
  for (const ValueInfo& value : values) names.push_back(value.name);
  const auto close = close_name(name, names);
  throw bad_input("{} names '{}', which is not an {} of the model. {}Its {}s: {}", flag, name, kind,
                  close ? fmt::format("Did you mean '{}'? ", *close) : "", kind, list_text(names));
}

void check_shape_flags(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                       std::vector<Warning>& warnings) {
  for (const auto& [name, shape] : settings.shapes) {
    const auto input = std::ranges::find(inputs, name, &ValueInfo::name);
    if (input == inputs.end()) refuse_unknown_name("--shape", name, "input", inputs);
    if (input->type.axes && !shape_fits(input->type, shape)) {
      throw bad_input("--shape gives '{}' the shape {}, but the model declares {}", name,
                      shape_text(shape), axes_text(*input->type.axes));
    }
    check_against_dims(*input, shape, settings.dims, "--shape");
  }
  warn_of_unknown_dims(inputs, settings.dims, warnings);
}

void check_against_dims(const ValueInfo& input, const Shape& shape, const AxisSizes& dims,
                        std::string_view origin) {
  for_named_axes(input.type, shape, [&](const std::string& name, std::int64_t size) {
    if (const auto dim = dims.find(name); dim != dims.end() && dim->second != size) {
      throw bad_input(
          "--dim sets {} to {}, but {} gives '{}' the shape {}, where {} is {}. Drop "
          "one of the two.",
          name, dim->second, origin, input.name, shape_text(shape), name, size);
    }
  });
}

void resolve_shapes(const InputSettings& settings, std::vector<PlannedInput>& inputs) {
  AxisSizes sizes = settings.dims;
  for (PlannedInput& input : inputs) {
    const auto given = settings.shapes.find(input.recipe.name);
    if (given == settings.shapes.end()) continue;
    input.recipe.shape = given->second;
    for_named_axes(input.declared, given->second,
                   [&](const std::string& name, std::int64_t size) { sizes.emplace(name, size); });
  }
  for (PlannedInput& input : inputs) {
    const std::string& name = input.recipe.name;
    if (settings.shapes.contains(name) || input.recipe.is_read()) continue;
    // Exporters seldom declare the rank of what a container holds.
    if (!input.declared.axes && input.declared.kind != ValueKind::kTensor) {
      input.recipe.shape = {settings.default_dim};
      input.default_axes = {0};
      continue;
    }
    if (!input.declared.axes) {
      throw bad_input(
          "the model does not say how many axes its input '{}' has. Give its shape, as "
          "in --shape {}",
          name, shell_word(name + "=1x3x224x224"));
    }
    fill_open_axes(*input.declared.axes, sizes, settings.default_dim, input);
  }
}

AxisSizes agreed_axis_sizes(const std::vector<PlannedInput>& inputs) {
  AxisSizes sizes;
  for (const PlannedInput& input : inputs) {
    for_named_axes(input.declared, input.recipe.shape,
                   [&](const std::string& name, std::int64_t size) {
                     const auto entry = sizes.emplace(name, size).first;
                     if (entry->second != size) entry->second = kOpenSize;
                   });
  }
  std::erase_if(sizes, [](const auto& entry) { return entry.second == kOpenSize; });
  return sizes;
}

}  // namespace ort_runner
