#include "inputs/plan.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "inputs/archive_inputs.hpp"
#include "inputs/generate.hpp"
#include "inputs/shapes.hpp"

namespace ort_runner {
namespace {

PlannedInput start_input(const ValueInfo& input) {
  const ValueType& type = input.type;
  if (type.kind != ValueKind::kTensor || element_kind(type.element) == ElementKind::kOther) {
    throw bad_input(
        "the input '{}' has the type {}, which is not supported. Inputs can be tensors "
        "of float16, bfloat16, float32, float64, 8- to 64-bit integers or bool.",
        input.name, type_name(type));
  }
  return {.recipe = {.name = input.name, .type = type.element}, .declared = type};
}

void choose_values(const InputSettings& settings, PlannedInput& input) {
  InputRecipe& recipe = input.recipe;
  recipe.fill = settings.fill.value_or(Fill::kRandom);
  recipe.seed = settings.seed;
  if (recipe.fill != Fill::kRandom) {
    input.reason = recipe.fill == Fill::kOnes ? "all 1 (--fill ones)" : "all 0 (--fill zeros)";
  } else if (element_kind(recipe.type) == ElementKind::kFloat) {
    input.reason = "random in [0, 1)";
  } else {
    recipe.int_max =
        std::min(settings.int_fill_max.value_or(kDefaultIntFillMax), largest_integer(recipe.type));
    input.reason = fmt::format("random in 0..{}", recipe.int_max);
  }
}

void check_size(const std::vector<PlannedInput>& inputs, std::uint64_t available_bytes) {
  std::uint64_t total = 0;
  for (const PlannedInput& input : inputs) {
    const InputRecipe& recipe = input.recipe;
    const auto size = byte_size(recipe.type, recipe.shape);
    if (!size) {
      throw bad_input(
          "the input '{}' of shape {} is too large: its size overflows 64 bits. Use "
          "smaller sizes.",
          recipe.name, shape_text(recipe.shape));
    }
    total += *size;
    if (total > available_bytes) {
      throw bad_input(
          "the inputs do not fit in memory: with '{}' of shape {} they need {}, and {} "
          "is available. Use smaller sizes.",
          recipe.name, shape_text(recipe.shape), bytes_text(total), bytes_text(available_bytes));
    }
  }
}

}  // namespace

InputPlan plan_inputs(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                      std::uint64_t available_bytes, std::vector<Warning>& warnings) {
  InputPlan plan;
  for (const ValueInfo& input : inputs) plan.inputs.push_back(start_input(input));
  check_shape_flags(inputs, settings, warnings);
  if (!settings.archives.empty()) {
    match_archive(settings.archives.front(), settings, plan.inputs);
    if (settings.fill || settings.int_fill_max) {
      warnings.push_back({"unused_flag",
                          "--fill and --int-fill-max are ignored: every input is "
                          "read from the --inputs file."});
    }
  } else {
    resolve_shapes(settings, plan.inputs);
    for (PlannedInput& input : plan.inputs) choose_values(settings, input);
  }
  check_size(plan.inputs, available_bytes);
  plan.axis_sizes = agreed_axis_sizes(plan.inputs);
  return plan;
}

}  // namespace ort_runner
