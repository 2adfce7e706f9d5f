#include "inputs/loop/decoder/stage_inputs.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "inputs/loop/context.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/loop/state_slots.hpp"
#include "inputs/loop/step_inputs.hpp"

namespace ort_runner {
namespace {

PromptNeed prompt_need(const StageDraft& stage, const TokenInput& tokens) {
  const Shape& shape = tokens.wire.shape;
  const auto axis = static_cast<std::size_t>(std::ranges::find(shape, kNewTokens) - shape.begin());
  return {stage.graph.inputs()[tokens.input], tokens.vocabulary, axis < shape.size() ? axis : 0};
}

// An encoder and its decoder may have inputs of one name, which the data sets must tell apart.
std::string name_in_data(const DataNeeds& needs, const std::string& name) {
  const bool is_taken =
      name == needs.prompt.input.name || (needs.counted && name == needs.counted->input.name) ||
      std::ranges::any_of(needs.others,
                          [&](const DataNeed& need) { return need.input.name == name; });
  return is_taken ? name_in_data(needs, "decoder_" + name) : name;
}

void take_from_data(WiringDraft& draft, StageDraft& stage, std::size_t input, DataNeed need,
                    const std::string& reason) {
  need.stage = &stage.graph;
  need.input = stage.graph.inputs()[input];
  DataNeeds& needs = draft.result.needs;
  // Two decoders take the same data.
  const bool is_shared = std::ranges::any_of(needs.others, [&](const DataNeed& other) {
    return other.input.name == need.input.name &&
           (draft.encoder == nullptr || other.stage != &draft.encoder->graph);
  });
  if (!is_shared) need.input.name = name_in_data(needs, need.input.name);
  stage.set(
      input,
      {.input = stage.graph.inputs()[input].name, .source = need.input.name, .reason = reason});
  if (!is_shared) needs.others.push_back(std::move(need));
}

void accept_token_input(const TokenInput& tokens, Words& guesses) {
  if (tokens.batch > 1) {
    throw bad_input(
        "--generate times one sequence, but '{}' takes a batch of {}. Export the model with a "
        "batch of 1, or an open one.",
        tokens.wire.input, tokens.batch);
  }
  if (tokens.is_guess) guesses.push_back(fmt::format("'{}' takes the tokens", tokens.wire.input));
}

StepSetting step_setting(const StageDraft& stage, const StageDraft& last) {
  StepSetting setting{.takes_one_token = stage.takes_one_token};
  const FirstProducts products(last.graph.flow(), last.graph.facts());
  for (const Link& link : last.states) {
    const bool grows = lengthened_axis(last.graph, link).has_value();
    const bool is_attended = products.is_attended(last.graph.input_value(link.input));
    setting.has_growing_cache |= grows;
    setting.has_sliding_cache |=
        !grows && is_attended && link.trail && link.trail->is_lengthened && link.trail->is_cut;
  }
  return setting;
}

// The first attention that an encoder's mask acts on has read the encoder's output.
bool masks_encoder(const StageDraft& stage, const StepInput& step,
                   const std::vector<std::int32_t>& from_encoder) {
  if (step.wire.feed != Feed::kMask || !step.uses.meeting) return false;
  return std::ranges::any_of(
      stage.graph.flow().node(*step.uses.meeting).inputs,
      [&](ValueId value) { return value != kNoValue && from_encoder[value] != kUnreached; });
}

// Returns whether the condition picks the branch that reads the cache.
bool switches_cache(const StageDraft& stage, const StepInput& step) {
  const ValueId condition =
      stage.graph.flow().node(step.uses.places.at(StepUse::kCondition)).inputs.front();
  return std::ranges::any_of(stage.states, [&](const Link& link) {
    const auto branch = only_branch_reading(stage.graph, link.input, condition);
    if (!branch || *branch) return branch.has_value();
    throw bad_input(
        "this decoder reads its cache when '{}' is false, but --generate sets such a flag to true "
        "once there is a cache. Export the decoder without the branch.",
        step.wire.input);
  });
}

void wire_encoder_mask(WiringDraft& draft, StageDraft& stage, std::size_t input) {
  const ValueInfo& info = stage.graph.inputs()[input];
  const std::string reason = "the mask of the encoder's output";
  const auto& mask = draft.encoder_mask;
  if (mask && draft.result.needs.counted && fit_of(mask->type, info.type) != Fit::kNone) {
    return stage.set(input, {.input = info.name, .source = mask->name, .reason = reason});
  }
  take_from_data(draft, stage, input, {.is_mask = true, .follows_prompt = true}, reason);
}

}  // namespace

void wire_encoder_inputs(WiringDraft& draft) {
  StageDraft& stage = *draft.encoder;
  WiredDecoder& result = draft.result;
  const auto tokens = find_tokens(stage.graph, stage.free, {});
  const Indices floats = stage.free_floats();
  const bool takes_features = std::ranges::any_of(
      floats, [&](std::size_t input) { return rank_of(stage.graph.inputs()[input]) > 2; });
  if (tokens && !takes_features) {
    accept_token_input(*tokens, result.guesses);
    result.needs.counted = prompt_need(stage, *tokens);
    result.needs.counted->fixed_length = tokens->fixed_length;
    const std::string& name = result.wiring.counted = tokens->wire.input;
    stage.set(tokens->input, {.input = name, .source = name, .reason = tokens->wire.reason});
    result.encoder_context = encoder_context(stage.graph, *tokens);
  }
  stage.activations =
      stage.graph.downstream(result.needs.counted ? Indices{tokens->input} : floats);
  for (const std::size_t input : Indices(stage.free)) {
    const ValueInfo& info = stage.graph.inputs()[input];
    const Wire wire =
        read_step_input(stage.graph, input, stage.activations, {.has_growing_cache = true}).wire;
    const bool is_mask = wire.feed == Feed::kMask && wire.seen == 1;
    if (is_mask) draft.encoder_mask = info;
    const bool is_per_token = rank_of(info) == 2 && info.type.axes->back().is_open();
    take_from_data(draft, stage, input, {.is_mask = is_mask, .follows_prompt = is_per_token}, "");
  }
}

void wire_tokens(WiringDraft& draft, StageDraft& stage) {
  Indices candidates = stage.free;
  for (const Link& link : stage.states) std::erase(candidates, link.input);
  const auto tokens = find_tokens(stage.graph, candidates, stage.states);
  if (!tokens) {
    throw bad_input(
        "--generate found no input of '{}' that takes tokens: none is looked up in a table. If "
        "another file turns tokens into vectors, give the folder that has both. For audio or "
        "video, use --stream.",
        stage.name);
  }
  accept_token_input(*tokens, draft.result.guesses);
  stage.set(tokens->input, tokens->wire);
  stage.of_tokens = {tokens->input};
  stage.activations = stage.graph.downstream(stage.of_tokens);
  stage.takes_one_token = tokens->fixed_length == 1;
  Wiring& wiring = draft.result.wiring;
  PromptNeed& prompt = draft.result.needs.prompt;
  if (wiring.prompt.empty()) {
    wiring.prompt = name_in_data(draft.result.needs, tokens->wire.input);
    prompt = prompt_need(stage, *tokens);
    prompt.input.name = wiring.prompt;
    if (stage.takes_one_token) wiring.tokens_per_call = 1;
    if (tokens->fixed_length > 1) prompt.fixed_length = tokens->fixed_length;
  }
  if (tokens->fixed_length > 1 && &stage != draft.first_decoder) {
    throw bad_input(
        "'{}' takes exactly {} tokens, but each step of a generation has one. Export the model "
        "with an open length, or a length of 1.",
        tokens->wire.input, *tokens->fixed_length);
  }
}

void wire_other_inputs(WiringDraft& draft, StageDraft& stage) {
  const StepSetting setting = step_setting(stage, draft.last());
  std::map<std::size_t, StepInput> steps;
  Indices of_encoder = stage.of_encoder;
  for (const std::size_t input : stage.free) {
    const StepInput& step = steps[input] =
        read_step_input(stage.graph, input, stage.activations, setting);
    const ValueInfo& info = stage.graph.inputs()[input];
    if (step.wire.feed == Feed::kPlanned && holds_floats(info) && rank_of(info) > 2) {
      of_encoder.push_back(input);
    }
  }
  draft.follows_encoder |= !of_encoder.empty() && &stage != draft.embedding;
  const auto from_encoder = stage.graph.downstream(of_encoder);
  for (const auto& [input, step] : steps) {
    const Wire& wire = step.wire;
    const bool is_given = has_given_values(wire.input, draft.measured.inputs);
    if (masks_encoder(stage, step, from_encoder)) {
      wire_encoder_mask(draft, stage, input);
    } else if (wire.feed == Feed::kPlanned || (step.is_guess && is_given) ||
               (wire.feed == Feed::kHasPast && !switches_cache(stage, step))) {
      take_from_data(draft, stage, input, {}, "the same in every call");
    } else {
      stage.set(input, wire);
    }
    if (step.is_guess && !is_given) {
      draft.result.guesses.push_back(fmt::format("'{}' is {} (--value sets it)", wire.input,
                                                 wire.reason.substr(0, wire.reason.find(':'))));
    }
  }
}

}  // namespace ort_runner
