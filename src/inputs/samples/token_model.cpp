#include "inputs/samples/token_model.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "inputs/loop/context.hpp"
#include "inputs/loop/decoder_wiring.hpp"
#include "inputs/loop/loop_plan.hpp"
#include "inputs/loop/state_pairs.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"
#include "model/tokens/detokeniser.hpp"
#include "model/tokens/text_rules.hpp"

namespace ort_runner {
namespace {

constexpr std::int64_t kGeneratedTokens = 32;

// Such a model has one output with a row for each token. Any others are keys and values.
bool may_score_tokens(const ModelInfo& model) {
  const auto is_no_cache = [](const ValueInfo& output) { return rank_of(output) < 4; };
  return std::ranges::count_if(model.outputs, is_no_cache) == 1 &&
         !std::ranges::all_of(model.inputs, [](const ValueInfo& in) { return holds_floats(in); });
}

std::optional<WiredDecoder> wire_without_cache(const StageGraph& stage) {
  const auto tokens = find_tokens(stage, unfed_inputs(stage, {}), {});
  if (!tokens || tokens->fixed_length || tokens->batch > 1) return std::nullopt;
  const auto activations = stage.downstream({tokens->input});
  const auto logits = find_logits(stage, {}, activations, tokens->vocabulary);
  if (!logits || rank_of(stage.outputs()[*logits]) != 3) return std::nullopt;
  const std::vector<Axis> axes = stage.outputs()[*logits].type.axes.value_or(std::vector<Axis>());
  // Either the table or the head may be padded.
  const bool is_as_wide = 10 * std::abs(axes.at(2).size - tokens->vocabulary) <= tokens->vocabulary;
  if (!is_as_wide || !axes.at(1).is_open()) return std::nullopt;

  WiredDecoder decoder;
  Wiring& wiring = decoder.wiring;
  wiring.prompt = tokens->wire.input;
  decoder.needs.prompt = {stage.inputs()[tokens->input],
                          std::min(tokens->vocabulary, axes.at(2).size)};
  WiredStage& wired = wiring.stages.emplace_back();
  wired.logits = stage.outputs()[*logits].name;
  for (std::size_t input = 0; input < stage.inputs().size(); ++input) {
    const StepInput step = input == tokens->input ? StepInput{tokens->wire}
                                                  : read_step_input(stage, input, activations,
                                                                    {.has_growing_cache = true});
    Wire& wire = wired.inputs.emplace_back(step.wire);
    if (wire.feed != Feed::kPlanned) continue;
    wire.source = wire.input;
    decoder.needs.others.push_back({&stage, stage.inputs()[input]});
  }
  wiring.context = encoder_context(stage, *tokens);
  return decoder;
}

void refuse_sizes_for(const ValueInfo& tokens, const InputSettings& settings) {
  const std::vector<Axis> axes = tokens.type.axes.value_or(std::vector<Axis>());
  const auto is_given = [&](const Axis& axis) { return settings.dims.contains(axis.name); };
  if (!settings.shapes.contains(tokens.name) && std::ranges::none_of(axes, is_given)) return;
  throw bad_input(
      "a language model takes one sample at a time, at that sample's length, so --dim and --shape "
      "cannot size '{}'. Drop the flag.",
      tokens.name);
}

InputPlan generated_prompts(WiredDecoder& decoder, const Case& measured,
                            std::uint64_t available_bytes, std::vector<Warning>& warnings) {
  const auto within = [](const std::optional<Stated<std::int64_t>>& context) {
    return context ? std::min(context->value, kGeneratedTokens) : kGeneratedTokens;
  };
  DataNeeds& needs = decoder.needs;
  needs.prompt.default_length = within(decoder.wiring.context);
  if (needs.counted) needs.counted->default_length = within(decoder.encoder_context);
  return plan_prompts(needs, measured, available_bytes, warnings);
}

bool holds_decoder_tokens(const std::string& name, const InputSettings& settings) {
  const std::string first = data_paths(settings.archives).at(0);
  return settings.files.contains(name) || is_folder(first) ||
         (!lower_case(first).ends_with(".npy") &&
          names_in_archive(first, {name}, {name}).contains(name));
}

std::vector<Tokens> opening_from(const std::string& list, std::int64_t vocabulary) {
  std::vector<Tokens> opening;
  for (const std::string_view word : split(list, ',')) {
    const auto token = leading_number(word);
    if (!token || std::to_string(*token) != trim(word) ||
        std::cmp_greater_equal(*token, vocabulary))
      throw bad_input("--value decoder_input_ids takes tokens from 0 to {}, and '{}' is none.",
                      vocabulary - 1, word);
    opening.push_back({static_cast<std::int64_t>(*token)});
  }
  return opening;
}

void plan_free_run(const ModelSet& models, const Case& measured, Wiring& wiring,
                   TokenModel& model) {
  const InputSettings& settings = measured.inputs;
  if (auto text_of = read_detokeniser(models.stages.back().model, measured.preparing.processor))
    wiring.text_of_tokens = std::move(*text_of);
  FreeRun& run = wiring.free_run = free_run_of(models, wiring);
  run.transcribes = model.follows_encoder && !holds_decoder_tokens(wiring.prompt, settings);
  run.most_tokens = measured.loop.new_tokens.value_or(run.transcribes ? kMostTranscribedTokens
                                                                      : kGeneratedTokens);
  if (!run.transcribes) return;
  model.inputs.erase(model.inputs.begin());
  if (const auto given = settings.values.find(wiring.prompt); given != settings.values.end())
    run.rules.opening = opening_from(given->second, model.vocabulary);
}

}  // namespace

std::optional<TokenModel> token_model_of(const ModelSet& models, const Case& measured,
                                         std::uint64_t available_bytes) {
  const ModelInfo& last = models.stages.back().model;
  const bool is_loop = models.stages.size() > 1 || find_state(last, {}).takes_tokens;
  if (!is_loop && !may_score_tokens(last)) return std::nullopt;
  std::deque<StageGraph> graphs;
  for (const StageModel& stage : models.stages) graphs.emplace_back(stage.model);
  auto decoder =
      is_loop ? wire_decoder(models, graphs, measured) : wire_without_cache(graphs.front());
  if (!decoder) return std::nullopt;

  DataNeeds& needs = decoder->needs;
  ValueInfo& prompt = needs.prompt.input;
  if (is_loop) refuse_sizes_for(prompt, measured.inputs);
  TokenModel model{.vocabulary = needs.prompt.vocabulary,
                   .follows_encoder = needs.prompt.start.has_value()};
  if (model.follows_encoder) prompt.name = decoder->wiring.prompt = "decoder_input_ids";
  model.inputs.push_back(
      {prompt.name, {ValueKind::kTensor, ElementType::kInt64, std::vector<Axis>(2)}});
  if (needs.counted) model.inputs.push_back(needs.counted->input);
  for (const DataNeed& need : needs.others) model.inputs.push_back(need.input);

  model.padding_masks = {model.follows_encoder ? "decoder_attention_mask" : "attention_mask"};
  for (const Wire& wire : decoder->wiring.stages.back().inputs) {
    const bool is_mask = wire.feed == Feed::kMask && wire.shape.size() == 2 && wire.seen == 1;
    if (is_mask && !model.follows_encoder && wire.input != model.padding_masks.front())
      model.padding_masks.push_back(wire.input);
  }
  std::erase_if(model.padding_masks, [&](const std::string& name) {
    return position_of(model.inputs, name).has_value();
  });

  warn_of_guesses(decoder->guesses, model.warnings);
  if (is_loop && !measured.inputs.archives.empty())
    plan_free_run(models, measured, decoder->wiring, model);
  if (is_loop && measured.inputs.archives.empty())
    model.generated = generated_prompts(*decoder, measured, available_bytes, model.warnings);
  model.wiring = std::move(decoder->wiring);
  return model;
}

}  // namespace ort_runner
