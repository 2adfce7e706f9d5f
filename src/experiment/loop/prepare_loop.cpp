#include "experiment/loop/prepare_loop.hpp"

#include "inputs/loop/loop_plan.hpp"
#include "inputs/plan/shared_inputs.hpp"
#include "model/folder/media.hpp"
#include "platform/machine/device.hpp"

namespace ort_runner {
namespace {

void require_one_stage(const Prepared& record) {
  Words names;
  for (const StageModel& stage : record.files.stages) names.push_back(stage.name);
  if (names.size() == 1) return;
  throw bad_input(
      "'{}' is a model of several files ({}), which only --generate chains. Use that, or name one "
      "of the files.",
      record.measured.model, list_text(names));
}

}  // namespace

ModelInfo sum_of_stages(const ModelSet& files) {
  ModelInfo sum = files.stages.back().model;
  for (const StageModel& stage : std::span(files.stages).first(files.stages.size() - 1)) {
    const ModelInfo& model = stage.model;
    sum.external_data.push_back(model.file);
    for (const ModelFile& data : model.external_data) {
      if (std::ranges::count(sum.external_data, data.path, &ModelFile::path) == 0)
        sum.external_data.push_back(data);
    }
    sum.node_count += model.node_count;
    sum.precision = std::max(sum.precision, model.precision);
    for (const auto& [type, total] : model.weights.by_type) {
      sum.weights.by_type[type].elements += total.elements;
      sum.weights.by_type[type].bytes += total.bytes;
    }
    auto& largest = sum.weights.largest;
    const std::size_t kept = std::max(largest.size(), model.weights.largest.size());
    std::ranges::copy(model.weights.largest, std::back_inserter(largest));
    std::ranges::stable_sort(largest, std::greater(), &WeightTensor::bytes);
    largest.resize(kept);
  }
  return sum;
}

void plan_as_loop(Prepared& record, const Prepared* baseline) {
  const Case& measured = record.measured;
  if (!measured.loop.generate) require_one_stage(record);
  if (record.files.stages.size() > 1 &&
      (measured.optimized_model_path || measured.compiled_model_path)) {
    throw bad_input(
        "an optimised or compiled model is one file, and '{}' has {}. Name one of them.",
        measured.model, record.files.stages.size());
  }
  auto [wiring, plan] = plan_loop(record.files, measured, available_memory(), record.warnings);
  record.plan = std::move(plan);
  record.states = wiring.states;
  record.wiring = std::move(wiring);
  if (baseline == nullptr || baseline->measured.inputs != measured.inputs) return;
  const LoopSettings& theirs = baseline->measured.loop;
  const bool is_asked_alike = theirs.prompt_tokens == measured.loop.prompt_tokens &&
                              theirs.new_tokens == measured.loop.new_tokens;
  const bool is_alike = baseline->wiring &&
                        baseline->wiring->new_tokens == record.wiring->new_tokens &&
                        have_same_inputs(baseline->plan, record.plan, 0);
  if (baseline->wiring && is_asked_alike && !is_alike) {
    record.warnings.push_back(
        {"inputs_differ",
         "Its inputs or its lengths are not the baseline's, so the two may not be doing the same "
         "work. Give both the same with --input, --prompt-tokens and --new-tokens."});
  }
}

void note_single_call(Prepared& record) {
  require_one_stage(record);
  const FoundState found = find_state(record.model, record.measured.loop.states);
  record.states = found.states;
  if (found.states.empty()) return;
  const std::string states = count_text(found.states.size(), "state");
  record.warnings.push_back(
      {"one_call",
       found.takes_tokens
           ? fmt::format("This model is a loop with {}. Each inference here is one step at these "
                         "sizes, on a made-up cache. For the time to the first token and tokens a "
                         "second, add --generate.",
                         states)
           : fmt::format("This model {} {} from call to call. Each inference here is one "
                         "call on the same state. To feed it back, add --stream.",
                         found.is_guess ? "may carry" : "carries", states)});
}

void find_media(Prepared& record) {
  Case& measured = record.measured;
  record.media = media_of(record.files, measured.loop, record.plan, record.warnings);
  if (measured.limits.real_time_factor && !record.media) {
    throw bad_input(
        "--max-real-time-factor needs the length of the media, which this model does not state. "
        "Give it with --chunk or, for a model that makes audio, with --sample-rate.");
  }
  if (!measured.loop.paced) return;
  if (!record.media || !record.media->call_ms)
    throw bad_input("--paced needs the time that one call covers. Give it, as in --chunk 32ms.");
  measured.schedule.rate_hz = 1000 / *record.media->call_ms;
}

InputPlan plan_of_one_call(const Prepared& record) {
  const Wiring& wiring = record.wiring.value();
  InputPlan call;
  for (const Wire& wire : wiring.stages.back().inputs) {
    InputRecipe recipe{.type = wire.type, .shape = wire.shape};
    std::ranges::replace_if(recipe.shape, [](std::int64_t size) { return size < 0; }, 1);
    if (wire.feed == Feed::kSlot) {
      const Slot& slot = wiring.slots.at(wire.slot);
      if (!slot.zeros) continue;
      recipe = {.type = slot.type, .shape = *slot.zeros};
    }
    PlannedInput& own = call.inputs.emplace_back(PlannedInput{std::move(recipe)});
    for (const PlannedInput& input : record.plan.inputs) {
      if (wire.feed == Feed::kPlanned && input.recipe.name == wire.source) own = input;
    }
    own.recipe.name = wire.input;
  }
  return call;
}

}  // namespace ort_runner
