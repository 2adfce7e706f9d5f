#include "experiment/accuracy/streams.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "experiment/accuracy/steady_flags.hpp"
#include "experiment/prepare.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/loop/loop_plan.hpp"
#include "inputs/loop/state_pairs.hpp"
#include "inputs/loop/stream/bookkeeping.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"

namespace ort_runner {
namespace {

bool has_input(const InputPlan& plan, const std::string& name) {
  return std::ranges::any_of(plan.inputs,
                             [&](const PlannedInput& input) { return input.recipe.name == name; });
}

// As a timed stream on generated chunks, since samples need not fit in memory as its data sets
// must.
Plan planned_without_data(Plan plan, SampleSet& chunks, const InputPlan& chunk) {
  InputSettings& settings = plan.measured.inputs;
  settings.archives.clear();
  for (const PlannedInput& input : chunk.inputs) {
    const InputRecipe& recipe = input.recipe;
    if (!recipe.shape.empty() && !settings.files.contains(recipe.name))
      settings.shapes[recipe.name] = recipe.shape;
  }
  settings.values.merge(steady_flags(plan.model(), chunks));
  plan.warnings.clear();
  plan_case(plan, nullptr, {});
  return plan;
}

// A stream's position is counted by the loop, unless the data has one for each chunk.
void feed_given_positions(const SampleSet& chunks, const InputPlan& chunk, Wiring& wiring) {
  for (Wire& wire : wiring.stages.front().inputs) {
    if (wire.feed != Feed::kSlot || !has_input(chunk, wire.input)) continue;
    for (const SampleInput& input : chunks.inputs) {
      if (input.first.recipe.name != wire.input || !input.is_shared) continue;
      throw bad_input(
          "'{}' is the stream's position, but the data gives every chunk the same one. Leave it "
          "out, and it is counted on.",
          wire.input);
    }
    wire = {.input = wire.input, .source = wire.input};
  }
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
  const auto given = std::ranges::find_if(
      states, [&](const std::string& state) { return has_given_values(state, measured.inputs); });
  if (given == states.end()) return true;
  if (found.is_guess || measured.inputs.files.contains(*given)) return false;
  throw bad_input(
      "'{}' is a state, so a fixed value would undo what each sample leaves for the next. Drop "
      "that flag to carry the state, or add --single-call to judge each sample alone.",
      *given);
}

void warn_of_given_states(Plan& reference, SampleSet& samples) {
  const Case& measured = reference.measured;
  if (measured.loop.is_loop() || measured.loop.single_call || reference.files.stages.size() > 1)
    return;
  const FoundState found = find_state(reference.model(), measured.loop.states);
  if (found.states.empty() || found.is_guess || found.takes_tokens) return;
  DataSet unchanged = samples.sample(0);
  std::erase_if(unchanged, [&](const NamedTensor& given) {
    return std::ranges::count(found.states, given.name, &StatePair::input) == 0;
  });
  for (std::size_t index = 1; index < samples.count && !unchanged.empty(); ++index) {
    for (const NamedTensor& given : samples.sample(index)) {
      std::erase_if(unchanged, [&](const NamedTensor& first) {
        return first.name == given.name &&
               !std::ranges::equal(first.tensor.bytes(), given.tensor.bytes());
      });
    }
  }
  Words names;
  for (const NamedTensor& state : unchanged) names.push_back(fmt::format("'{}'", state.name));
  constexpr std::string_view kCure =
      "Leave the states out of the data to carry them, or add --single-call to judge each sample "
      "alone.";
  if (names.empty()) {
    reference.warnings.push_back(
        {"one_call",
         fmt::format("The state comes from the data, so no error builds up in it. {}", kCure)});
  } else {
    reference.warnings.push_back(
        {"state_frozen", fmt::format("The state was not carried: every sample has the same {}. {}",
                                     list_text(names), kCure)});
  }
}

std::vector<ValueInfo> chunk_inputs(const Plan& plan) {
  const Case& measured = plan.measured;
  check_given_states(measured.loop.states, {&plan.model()});
  const StageGraph stage(plan.model());
  const std::vector<Link> states = pair_state(stage, measured.loop.states);
  if (states.empty()) refuse_for_want_of_state(plan.model(), "--stream");
  return Bookkeeping(stage, states, measured.inputs).data_inputs();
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

void wire_stream(Plan& plan, SampleSet& chunks, Batcher& batcher) {
  const InputPlan chunk = batcher.plan();
  const bool is_planned = plan.traits().carries_state;
  Plan wired = is_planned ? plan : planned_without_data(plan, chunks, chunk);
  for (const PlannedInput& input : wired.inputs.inputs) {
    if (!has_input(chunk, input.recipe.name)) batcher.add_constant(input);
  }
  if (is_planned) return;
  feed_given_positions(chunks, chunk, wired.wiring);
  plan.inputs = batcher.plan();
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
