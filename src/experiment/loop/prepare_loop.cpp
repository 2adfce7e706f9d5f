#include "experiment/loop/prepare_loop.hpp"

#include <numeric>

#include "core/error.hpp"
#include "experiment/loop/media_length.hpp"
#include "inputs/loop/loop_plan.hpp"
#include "inputs/plan/shared_inputs.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"
#include "model/folder/model_set.hpp"
#include "model/tokens/text_rules.hpp"
#include "platform/machine/device.hpp"

namespace ort_runner {
namespace {

void require_one_stage(const Plan& plan) {
  Words names;
  for (const StageModel& stage : plan.files.stages) names.push_back(stage.name);
  if (names.size() == 1) return;
  throw bad_input(
      "'{}' is a model of several files ({}), which only a generation chains. Name one of the "
      "files, or leave out --stream.",
      plan.measured.model, list_text(names));
}

// The loop would pass such an array over, and so take a prompt's padding for text.
void refuse_arrays_that_the_loop_makes(const Plan& plan) {
  NameSet made;
  for (const WiredStage& stage : plan.wiring.stages) {
    for (const Wire& wire : stage.inputs) made.insert(wire.input);
  }
  for (const PlannedInput& input : plan.inputs.inputs) made.erase(input.recipe.name);
  for (const std::string& path : data_paths(plan.measured.inputs.archives)) {
    for (const std::string& name : names_in_archive(path, made, {})) {
      if (!made.contains(name)) continue;
      throw bad_input(
          "'{}' has an array '{}', but the loop makes that input itself. Leave the array out, and "
          "any padding with it.",
          path, name);
    }
  }
}

// For a stream, --chunk has already decided how the recordings were cut.
std::optional<Media> prepared_media(const Plan& plan) {
  const std::vector<double>& lengths = plan.inputs.set_ms;
  const LoopSettings& loop = plan.measured.loop;
  if (lengths.empty() || (loop.chunk_ms && !loop.stream)) return std::nullopt;
  Media media{.call_ms = std::accumulate(lengths.begin(), lengths.end(), 0.0) /
                         static_cast<double>(lengths.size()),
              .source = "the real length of the recordings"};
  if (!loop.stream) media.set_ms = lengths;
  // Live, every chunk is whole.
  if (loop.stream && loop.paced) media.call_ms = std::ranges::max(lengths);
  return media;
}

}  // namespace

void plan_as_loop(Plan& plan, const Plan* baseline) {
  const Case& measured = plan.measured;
  if (!measured.loop.generate) require_one_stage(plan);
  if (plan.files.stages.size() > 1 &&
      (measured.optimized_model_path || measured.compiled_model_path)) {
    throw bad_input(
        "an optimised or compiled model is one file, and '{}' has {}. Name one of them.",
        measured.model, plan.files.stages.size());
  }
  LoopPlan loop = plan_loop(plan.files, measured, available_memory(), plan.warnings);
  plan.inputs = std::move(loop.plan);
  plan.wiring = std::move(loop.wiring);
  if (baseline != nullptr) follow_reference(baseline->wiring.free_run, plan.wiring.free_run);
  // An accelerator may compute a float32 model in half precision.
  plan.wiring.precision = std::max(plan.files.precision(),
                                   plan.provider() == "cpu" ? Precision::kFull : Precision::kHalf);
  refuse_arrays_that_the_loop_makes(plan);
  plan.step = measured.loop.generate ? StepKind::kGeneration : StepKind::kStream;
  if (measured.loop.generate) {
    plan.outputs = {{"tokens", {ValueKind::kTensor, ElementType::kInt64}},
                    {"logits", {ValueKind::kTensor, ElementType::kFloat32}}};
  }
  if (baseline == nullptr || baseline->measured.inputs != measured.inputs) return;
  const LoopSettings& theirs = baseline->measured.loop;
  const bool is_asked_alike = theirs.prompt_tokens == measured.loop.prompt_tokens &&
                              theirs.new_tokens == measured.loop.new_tokens;
  const bool is_alike = baseline->wiring.new_tokens == plan.wiring.new_tokens &&
                        have_same_inputs(baseline->inputs, plan.inputs, 0);
  if (baseline->traits().is_wired && is_asked_alike && !is_alike) {
    plan.warnings.push_back(
        {"inputs_differ",
         "Its inputs or its lengths are not the baseline's, so the two may not be doing the same "
         "work. Give both the same with --input, --prompt-tokens and --new-tokens."});
  }
}

void find_media(Plan& plan) {
  Case& measured = plan.measured;
  plan.media = prepared_media(plan);
  if (!plan.media) plan.media = media_of(plan.files, measured.loop, plan.inputs, plan.warnings);
  if (plan.media) measure_clips(plan.files.stages.front().model, plan.inputs, *plan.media);
  if (measured.limits.real_time_factor && !plan.media) {
    throw bad_input(
        "--max-real-time-factor needs the length of the media, which this model does not state. "
        "Give it with --chunk or, for a model that makes audio, with --sample-rate.");
  }
  if (!measured.loop.paced) return;
  if (!plan.media || !plan.media->call_ms || plan.media->set_ms.size() > 1)
    throw bad_input("--paced needs the time that one call covers. Give it, as in --chunk 32ms.");
  measured.schedule.rate_hz =
      1000 / (plan.media->set_ms.empty() ? *plan.media->call_ms : plan.media->set_ms.front());
}

InputPlan plan_of_one_call(const Plan& plan) {
  if (!plan.traits().is_wired) return plan.inputs;
  const Wiring& wiring = plan.wiring;
  InputPlan call;
  for (const Wire& wire : wiring.stages.back().inputs) {
    InputRecipe recipe{.type = wire.type, .shape = wire.shape};
    std::ranges::replace_if(recipe.shape, [](std::int64_t size) { return size < 0; }, 1);
    if (wire.feed == Feed::kSlot) {
      const Slot& slot = wiring.slots.at(wire.slot);
      if (!slot.zeros) continue;
      recipe = {.type = slot.type, .shape = *slot.zeros};
      if (slot.bound) recipe.shape.at(slot.growing_axis.value()) = *slot.bound;
      if (const auto& fill = slot.fill_count) recipe.values = {{{fill->full, fill->full}}};
      if (const auto& counter = slot.counter) {
        const auto count = static_cast<double>(counter->again.value_or(counter->first));
        recipe.values = {{{count, count}}};
      }
    }
    PlannedInput& own = call.inputs.emplace_back(PlannedInput{std::move(recipe)});
    for (const PlannedInput& input : plan.inputs.inputs) {
      if (wire.feed == Feed::kPlanned && input.recipe.name == wire.source) own = input;
    }
    own.recipe.name = wire.input;
  }
  return call;
}

}  // namespace ort_runner
