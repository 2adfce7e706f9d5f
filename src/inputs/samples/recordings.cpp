#include "inputs/samples/recordings.hpp"

#include <algorithm>

#include "inputs/loop/loop_data.hpp"
#include "inputs/plan/conversions.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"
#include "inputs/samples/timed_samples.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

bool is_plain_tensor(const ValueInfo& input) { return input.type.kind == ValueKind::kTensor; }

InputPlan chunks_of_archives(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                             std::vector<Warning>& warnings) {
  if (!settings.data.empty())
    return plan_timed_recordings(inputs, settings_for(inputs, settings), warnings);
  const auto samples = open_samples({.paths = settings.archives,
                                     .inputs = inputs,
                                     .settings = settings_for(inputs, settings),
                                     .cut = FileCut::kChunks,
                                     .lists_chunks = true});
  InputPlan plan = plan_of_samples(*samples, settings, warnings);
  plan.recording_starts.assign(samples->recordings.begin() + 1, samples->recordings.end());
  if (samples->count == 1 || !samples->source_of(0)) return plan;
  plan.inputs.front().reason +=
      plan.recording_starts.empty()
          ? fmt::format("; the {} files are the chunks of one recording", samples->count)
          : fmt::format("; each of the {} files is a recording", samples->recordings.size());
  return plan;
}

// The inputs that --input reads from .npy files, with their arrays' shapes.
std::vector<SampleInput> named_arrays(const std::vector<ValueInfo>& inputs,
                                      const InputSettings& settings) {
  std::vector<SampleInput> arrays;
  for (const ValueInfo& input : inputs) {
    const auto file = settings.files.find(input.name);
    // Where another flag sets it too, the plan of a call refuses that.
    if (file == settings.files.end() || settings.values.contains(input.name) ||
        settings.ranges.contains(input.name) || !is_plain_tensor(input) ||
        !is_npy(MappedFile(file->second, "input file").bytes()))
      continue;
    PlannedInput planned = start_input(input);
    take_arrays(file->second, point_at_file(file->second, planned), nullptr, planned);
    arrays.emplace_back(std::move(planned));
  }
  return arrays;
}

// The other inputs are planned around one chunk, and stay the same in every call.
InputPlan chunks_of_arrays(std::vector<SampleInput> arrays, std::size_t count,
                           InputSettings settings, const PlanOfCall& plan_call) {
  std::erase_if(arrays, [](const SampleInput& array) { return !array.first.recipe.row; });
  for (const SampleInput& array : arrays) {
    settings.files.erase(array.first.recipe.name);
    settings.shapes[array.first.recipe.name] = array.first.recipe.shape;
  }
  InputPlan plan = plan_call(settings);
  std::vector<std::size_t> recorded;
  for (SampleInput& array : arrays) {
    const auto planned = std::ranges::find(plan.inputs, array.first.recipe.name,
                                           [](const PlannedInput& in) { return in.recipe.name; });
    if (planned == plan.inputs.end()) continue;
    convert_to(element_type_in(array.first.declared), array.first);
    array.first.open_axes = planned->open_axes;
    *planned = std::move(array.first);
    if (!array.is_shared) recorded.push_back(planned - plan.inputs.begin());
  }
  for (std::size_t row = 1; row < count; ++row) {
    std::vector<InputRecipe>& set = plan.further_sets.emplace_back(plan.recipes());
    for (const std::size_t input : recorded) set[input].row = row;
  }
  return plan;
}

}  // namespace

InputPlan plan_chunks(const std::vector<ValueInfo>& inputs, const InputSettings& settings,
                      std::uint64_t available_bytes, std::vector<Warning>& warnings,
                      const PlanOfCall& plan_call) {
  InputPlan plan;
  if (settings.archives.empty()) {
    std::vector<SampleInput> arrays = named_arrays(inputs, settings);
    const std::size_t count = cut_into_chunks(arrays, settings);
    if (std::ranges::none_of(arrays, [](auto& in) { return in.first.recipe.row.has_value(); }))
      return plan_call(settings);
    plan = chunks_of_arrays(std::move(arrays), count, settings, plan_call);
  } else {
    // Containers and ONNX test data hold one call each.
    if (inputs.empty() || !std::ranges::all_of(inputs, is_plain_tensor) ||
        std::ranges::any_of(data_paths(settings.archives), is_folder))
      return plan_call(settings);
    plan = chunks_of_archives(inputs, settings, warnings);
  }
  check_size(plan, available_bytes);
  std::vector<Warning> of_types;
  check_conversions(plan, of_types);
  add_plan_warnings(of_types, warnings);
  return plan;
}

}  // namespace ort_runner
