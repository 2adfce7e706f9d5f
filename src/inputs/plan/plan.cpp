#include "inputs/plan/plan.hpp"

#include "core/text.hpp"
#include "inputs/plan/conversions.hpp"
#include "inputs/plan/overrides.hpp"
#include "inputs/plan/planner.hpp"
#include "inputs/samples/timed_samples.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

// Each file of --inputs is one data set.
InputPlan plan_given_data(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                          std::vector<Warning>& warnings) {
  if (!settings.files.empty() || !settings.values.empty() || !settings.ranges.empty()) {
    throw bad_input(
        "--inputs gives every input, so it cannot be combined with --input, --value or --range. "
        "Use --input for each input that is read from a file.");
  }
  const auto samples = open_samples({.paths = settings.archives,
                                     .inputs = inputs,
                                     .settings = settings,
                                     .cut = FileCut::kWholeFiles});
  return plan_of_samples(*samples, settings, warnings);
}

void add_size(const InputRecipe& recipe, std::uint64_t available_bytes, std::uint64_t& total) {
  Shape shape = recipe.shape;
  shape.push_back(recipe.items);
  // A string is held here and by the runtime.
  const bool is_text = recipe.type == ElementType::kString;
  if (is_text) shape.push_back(2 * sizeof(std::string));
  const auto size = byte_size(is_text ? ElementType::kUint8 : recipe.type, shape);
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

}  // namespace

InputPlan plan_of_samples(SampleSet& samples, const InputSettings& settings,
                          std::vector<Warning>& warnings) {
  const char* flag = settings.data.empty() ? "--inputs" : "--data";
  if (settings.fill || settings.int_fill_max) {
    warnings.push_back(
        {"unused_flag",
         fmt::format("--fill and --int-fill-max are ignored, since {} gives every input.", flag)});
  }
  if (!samples.unused_arrays.empty()) {
    warnings.push_back({"unused_arrays",
                        fmt::format("No input takes these arrays of {}, so they are not used: {}.",
                                    flag, list_text(samples.unused_arrays))});
  }
  InputPlan plan;
  std::vector<PlannedInput> of_all_sets;
  for (std::vector<PlannedInput>& set : samples.whole_files) {
    for (PlannedInput& input : set) convert_to(element_type_in(input.declared), input);
    of_all_sets.insert(of_all_sets.end(), set.begin(), set.end());
    if (&set == samples.whole_files.data()) {
      plan.inputs = std::move(set);
    } else {
      plan.further_sets.push_back(InputPlan{.inputs = std::move(set)}.recipes());
    }
  }
  plan.axis_sizes = agreed_axis_sizes(of_all_sets);
  return plan;
}

PlannedInput start_input(const ValueInfo& input) {
  PlannedInput planned{.recipe = {.name = input.name}, .declared = input.type};
  InputRecipe& recipe = planned.recipe;
  const ValueType* type = &input.type;
  const auto enter = [&](ValueKind kind) {
    if (type->kind != kind || type->contained.empty()) return false;
    if (kind == ValueKind::kMap) recipe.key_type = type->element;
    type = type->contained.data();
    return true;
  };
  enter(ValueKind::kOptional);
  const bool is_sequence = enter(ValueKind::kSequence);
  if (is_sequence) recipe.container = Container::kSequence;
  const bool is_map = enter(ValueKind::kMap);
  if (is_map) recipe.container = is_sequence ? Container::kSequenceOfMaps : Container::kMap;
  recipe.type = type->element;
  const bool has_keys =
      recipe.key_type == ElementType::kString || recipe.key_type == ElementType::kInt64;
  const bool has_elements =
      recipe.type == ElementType::kString || element_kind(recipe.type) != ElementKind::kOther;
  if (type->kind != ValueKind::kTensor || !has_elements || is_map != has_keys) {
    throw bad_input(
        "the input '{}' has the type {}, which is not supported. Inputs can be dense tensors of "
        "real numbers, bools or strings, and sequences, maps or optionals of those.",
        input.name, type_name(input.type));
  }
  planned.declared.axes = is_map ? std::vector<Axis>() : type->axes;
  return planned;
}

std::vector<PlannedInput> start_inputs(const std::vector<ValueInfo>& inputs,
                                       const InputSettings& settings,
                                       std::vector<Warning>& warnings) {
  std::vector<PlannedInput> planned;
  std::vector<ValueInfo> declared;
  for (const ValueInfo& input : inputs) {
    planned.push_back(start_input(input));
    declared.push_back({input.name, planned.back().declared});
  }
  check_shape_flags(declared, settings, warnings);
  return planned;
}

void check_size(const InputPlan& plan, std::uint64_t available_bytes) {
  std::uint64_t total = 0;
  for (const auto& set : plan.all_sets()) {
    for (const InputRecipe& recipe : set) add_size(recipe, available_bytes, total);
  }
}

InputPlan plan_inputs(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                      std::uint64_t available_bytes, std::vector<Warning>& warnings,
                      const Graph& graph, const StatedSizes& stated) {
  std::vector<PlannedInput> started = start_inputs(inputs, settings, warnings);
  InputPlan plan;
  if (settings.archives.empty()) {
    Planner planner(graph, std::move(started), settings, stated, available_bytes);
    plan = planner.plan({planner.fitted_sizes()});
  } else if (!settings.data.empty()) {
    plan = plan_timed_samples(inputs, settings, warnings);
  } else {
    plan = plan_given_data(inputs, settings, warnings);
  }
  check_size(plan, available_bytes);
  check_conversions(plan, warnings);
  warn_of_undecoded_files(plan, settings, warnings);
  return plan;
}

}  // namespace ort_runner
