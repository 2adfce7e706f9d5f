#include "experiment/accuracy/streams.hpp"

#include <algorithm>

#include "experiment/prepare.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/loop/loop_plan.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"

namespace ort_runner {
namespace {

// As a timed stream on generated chunks, since samples need not fit in memory as its data sets
// must.
Plan planned_without_data(Plan plan, const Shapes& shapes = {}) {
  InputSettings& settings = plan.measured.inputs;
  settings.archives.clear();
  for (const auto& [name, shape] : shapes) {
    if (!settings.files.contains(name)) settings.shapes[name] = shape;
  }
  plan.warnings.clear();
  plan_case(plan, nullptr, {});
  return plan;
}

bool holds_a_state(const std::string& path, const Plan& plan, const NameSet& states) {
  if (is_folder(path)) return test_data_inputs(path).size() == plan.model().inputs.size();
  return std::ranges::any_of(names_in_archive(path, states, {}),
                             [&](const std::string& name) { return states.contains(name); });
}

}  // namespace

bool streams_unasked(const Plan& plan) {
  const Case& measured = plan.measured;
  if (measured.loop.is_loop() || measured.loop.single_call || plan.files.stages.size() > 1)
    return false;
  const FoundState found = find_state(plan.model(), measured.loop.states);
  if (found.states.empty() || found.takes_tokens) return false;
  NameSet states;
  for (const StatePair& state : found.states) states.insert(state.input);
  const Words paths = data_paths(measured.inputs.archives);
  if (!paths.empty() && holds_a_state(paths.front(), plan, states)) return false;
  if (found.is_guess && (paths.empty() || states.size() == plan.model().inputs.size()))
    return false;
  for (const std::string& state : states) {
    if (!has_given_values(state, measured.inputs)) continue;
    if (found.is_guess || measured.inputs.files.contains(state)) return false;
    throw bad_input(
        "'{}' is a state, so a fixed value would undo what each sample leaves for the next. Drop "
        "that flag to carry the state, or add --single-call to judge each sample alone.",
        state);
  }
  return true;
}

std::vector<ValueInfo> chunk_inputs(const Plan& plan) {
  std::vector<ValueInfo> inputs;
  const Plan planned = planned_without_data(plan);
  for (const PlannedInput& input : planned.inputs.inputs)
    inputs.push_back({input.recipe.name, input.declared});
  return inputs;
}

std::unique_ptr<SampleSet> open_chunks(Plan& reference, const std::vector<ValueInfo>& inputs,
                                       const std::optional<std::string>& labels) {
  const InputSettings& settings = reference.measured.inputs;
  if (settings.archives.empty()) {
    plan_case(reference, nullptr, {});
    return planned_chunks(reference.inputs);
  }
  auto chunks = open_samples({.paths = settings.archives,
                              .labels = labels,
                              .inputs = inputs,
                              .settings = settings_for(inputs, settings),
                              .cut = FileCut::kChunks,
                              .classes = labels ? ClassNames(reference.model()) : ClassNames()});
  for (const std::string& array : chunks->unused_arrays) {
    if (std::ranges::count(reference.model().inputs, array, &ValueInfo::name) == 0) continue;
    throw bad_input(
        "the data has an array '{}', but the stream makes that input itself. Leave the array out, "
        "or give --single-call in place of --stream to judge each sample alone.",
        array);
  }
  return chunks;
}

void wire_stream(Plan& plan, const Batcher& batcher) {
  if (plan.traits().carries_state) return;
  plan.inputs = batcher.plan();
  Shapes shapes;
  for (const PlannedInput& input : plan.inputs.inputs) {
    if (!input.recipe.shape.empty()) shapes[input.recipe.name] = input.recipe.shape;
  }
  Plan wired = planned_without_data(plan, shapes);
  plan.step = wired.step;
  plan.wiring = std::move(wired.wiring);
  add_plan_warnings(wired.warnings, plan.warnings);
}

Words inner_states(const Plan& plan, const std::optional<std::string>& scored_output) {
  if (!plan.traits().carries_state) return {};
  Words states;
  for (const StatePair& state : plan.wiring.states) {
    if (state.output != scored_output) states.push_back(state.output);
  }
  const auto is_answer = [&](const ValueInfo& output) {
    return std::ranges::count(states, output.name) == 0 &&
           element_kind(output.type.element) == ElementKind::kFloat;
  };
  return std::ranges::any_of(plan.outputs, is_answer) ? states : Words();
}

}  // namespace ort_runner
