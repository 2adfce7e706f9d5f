#include "inputs/loop/decoder_wiring.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "inputs/loop/context.hpp"
#include "inputs/loop/decoder/stage_inputs.hpp"
#include "inputs/loop/decoder/stage_links.hpp"
#include "inputs/loop/state_slots.hpp"
#include "inputs/loop/step_inputs.hpp"

namespace ort_runner {
namespace {

void add_stages(const ModelSet& models, const std::deque<StageGraph>& graphs, WiringDraft& draft) {
  draft.result.wiring.stages.resize(graphs.size());
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    WiredStage& wired = draft.result.wiring.stages[i];
    wired.role = models.stages[i].role;
    wired.inputs.resize(graphs[i].inputs().size());
    StageDraft& stage = draft.stages.emplace_back(
        StageDraft{graphs[i], models.stages[i].name, wired, all_positions(graphs[i].inputs())});
    if (wired.role == StageRole::kEncoder) draft.encoder = &stage;
    if (wired.role == StageRole::kEmbedding) draft.embedding = &stage;
    if (wired.role == StageRole::kFirstDecoder && i + 1 < graphs.size())
      draft.first_decoder = &stage;
  }
}

// A table may be padded, so the logits can show that the vocabulary is smaller.
void wire_logits(StageDraft& decoder, std::int64_t& vocabulary) {
  const auto logits = find_logits(decoder.graph, decoder.states, decoder.activations, vocabulary);
  if (!logits) {
    throw bad_input(
        "--generate found no output of '{}' that has a score for each of its {} tokens. Export "
        "the model with its language head, or use --stream.",
        decoder.name, vocabulary);
  }
  const ValueInfo& output = decoder.graph.outputs()[*logits];
  decoder.wired.logits = output.name;
  if (rank_of(output) > 0 && output.type.axes->back().size > 0) {
    vocabulary = std::min(vocabulary, output.type.axes->back().size);
  }
}

// The decoder's inputs, other than its state, in a step of one token after a long past.
std::vector<InputSketch> sketch_late_step(const StageDraft& decoder) {
  std::vector<InputSketch> sketched = decoder.graph.sketches();
  for (std::size_t input = 0; input < sketched.size(); ++input) {
    const Wire& wire = decoder.wired.inputs[input];
    if (wire.feed == Feed::kSlot && std::ranges::count(decoder.of_tokens, input) > 0) {
      auto& shape = sketched[input].shape;
      if (shape && !shape->empty())
        std::replace(shape->begin(), shape->end() - 1, kOpenSize, std::int64_t{1});
    } else if (wire.feed != Feed::kSlot && wire.feed != Feed::kPlanned) {
      sketched[input] = sketch_of(wire, kLongPast, 1);
    }
  }
  return sketched;
}

void size_state_and_context(WiringDraft& draft, const LoopFacts& facts) {
  const StageDraft& decoder = draft.last();
  WiredDecoder& result = draft.result;
  std::vector<InputSketch> sketched = sketch_late_step(decoder);
  const std::vector<Slot> slots = state_slots(decoder.graph, decoder.states, sketched,
                                              draft.measured.inputs, facts, result.guesses);
  std::ranges::copy(slots, result.wiring.slots.begin());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const Link& link = decoder.states[i];
    result.can_share.push_back(draft.first_decoder == nullptr &&
                               can_share_buffer(decoder.graph, link));
    if (link.is_first_only) continue;
    Shape& shape = sketched[link.input].shape.emplace(*slots[i].zeros);
    if (!slots[i].growing_axis) continue;
    std::int64_t& past = shape[*slots[i].growing_axis];
    if (past > 0) {
      throw bad_input(
          "--dim or --shape gives '{}' a past of {}, but a generation starts with none. Set the "
          "depth with --prompt-tokens.",
          decoder.graph.inputs()[link.input].name, past);
    }
    past = kLongPast;
  }
  result.wiring.context = decoder_context(decoder.graph, decoder.wired, sketched);
  if (!result.wiring.context) result.wiring.context = facts.context_length;
}

}  // namespace

WiredDecoder wire_decoder(const ModelSet& models, const std::deque<StageGraph>& graphs,
                          const Case& measured) {
  WiringDraft draft{measured};
  add_stages(models, graphs, draft);
  std::vector<StageDraft*> decoders{&draft.last()};
  if (draft.first_decoder != nullptr) decoders.insert(decoders.begin(), draft.first_decoder);
  PromptNeed& prompt = draft.result.needs.prompt;

  link_own_state(draft);
  if (draft.encoder != nullptr) wire_encoder_inputs(draft);
  if (draft.embedding != nullptr) wire_tokens(draft, *draft.embedding);
  for (StageDraft* decoder : decoders) {
    if (draft.embedding != nullptr) {
      link_embedding(draft, *decoder);
    } else {
      wire_tokens(draft, *decoder);
    }
    wire_logits(*decoder, prompt.vocabulary);
  }
  if (draft.first_decoder != nullptr) link_decoders(draft);
  for (StageDraft* decoder : decoders) {
    if (draft.encoder != nullptr) link_encoder(draft, *decoder);
    wire_other_inputs(draft, *decoder);
  }
  if (draft.embedding != nullptr) wire_other_inputs(draft, *draft.embedding);
  size_state_and_context(draft, models.facts);
  if (draft.follows_encoder)
    prompt.start = models.facts.start_token.value_or(Stated<std::int64_t>{0, "a guess"});
  draft.result.states = draft.last().states;
  return std::move(draft.result);
}

}  // namespace ort_runner
