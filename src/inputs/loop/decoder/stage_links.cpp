#include "inputs/loop/decoder/stage_links.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "inputs/loop/state_pairs.hpp"

namespace ort_runner {
namespace {

Ends all_outputs_of(const StageDraft& stage) {
  return {stage.graph, all_positions(stage.graph.outputs())};
}

void feed_from_slot(StageDraft& to, std::size_t input, std::size_t slot,
                    const std::string& reason) {
  to.set(input, {.input = to.graph.inputs()[input].name,
                 .feed = Feed::kSlot,
                 .slot = slot,
                 .reason = reason});
}

StatePair note_pair(WiringDraft& draft, const Link& link, const StageDraft& from,
                    const StageDraft& to) {
  StatePair pair = named_pair(link, from.graph, to.graph);
  if (link.is_guess) draft.result.guesses.push_back(guess_text(pair));
  return pair;
}

// Feeds the input from the slot that holds another stage's output, which is made if there is none.
void connect_stages(WiringDraft& draft, const Link& link, StageDraft& from, StageDraft& to,
                    bool is_state) {
  Wiring& wiring = draft.result.wiring;
  const StatePair pair = note_pair(draft, link, from, to);
  auto tap = std::ranges::find(from.wired.taps, pair.output, &Tap::output);
  if (tap == from.wired.taps.end()) {
    tap = from.wired.taps.insert(tap, {pair.output, wiring.slots.size()});
    wiring.slots.push_back(
        {.type = to.graph.inputs()[link.input].type.element, .is_state = is_state});
  }
  feed_from_slot(to, link.input, tap->slot,
                 fmt::format("'{}' of {}: {}", pair.output, from.name, pair.reason));
  if (is_state && &to == &draft.last()) {
    wiring.states.push_back(
        {pair.output, pair.input, fmt::format("made once, by {}; {}", from.name, pair.reason)});
  }
}

// The links that --state gives, and then those that `find_links` finds among the other ends.
std::vector<Link> links_between(WiringDraft& draft, Ends outputs, Ends inputs,
                                const auto& find_links) {
  std::vector<Link> links;
  for (const auto& [output_name, input_name] : draft.measured.loop.states) {
    const auto output = position_of(outputs.stage.outputs(), output_name);
    const auto input = position_of(inputs.stage.inputs(), input_name);
    if (!output || (input && position_of(draft.last().graph.outputs(), output_name))) continue;
    if (!input && input_name != kNoInput) continue;
    std::erase(outputs.positions, *output);
    if (input && std::erase(inputs.positions, *input) > 0) {
      links.push_back({*output, *input, "given by --state"});
    }
  }
  std::ranges::move(find_links(outputs, inputs), std::back_inserter(links));
  return links;
}

[[noreturn]] void refuse_unlinked(const StageDraft& from, const StageDraft& to) {
  throw bad_input(
      "no output of '{}' has the type and shape of an input of '{}'. Use files of one export and "
      "one variant.",
      from.name, to.name);
}

}  // namespace

void link_own_state(WiringDraft& draft) {
  Wiring& wiring = draft.result.wiring;
  StageDraft& decoder = draft.last();
  KeyValues given = draft.measured.loop.states;
  std::erase_if(
      given, [&](const auto& pair) { return !position_of(decoder.graph.outputs(), pair.first); });
  decoder.states = pair_state(decoder.graph, given);
  if (decoder.states.empty()) refuse_for_want_of_state(decoder.graph.model(), "--generate");
  for (const Link& link : decoder.states) {
    const StatePair& pair = wiring.states.emplace_back(note_pair(draft, link, decoder, decoder));
    feed_from_slot(decoder, link.input, wiring.slots.size(), pair.reason);
    decoder.wired.taps.push_back({pair.output, wiring.slots.size(), link.is_first_only});
    wiring.slots.emplace_back();
    if (link.is_first_only) decoder.of_encoder.push_back(link.input);
  }
  if (StageDraft* first = draft.first_decoder) first->states = pair_state(first->graph, {});
}

void link_embedding(WiringDraft& draft, StageDraft& decoder) {
  // An encoder's output may have the same shape, but comes in at a later layer.
  Indices inputs = decoder.free_floats();
  std::ranges::stable_sort(inputs, std::greater(), [&](std::size_t input) {
    return decoder.graph.flow().layers_after(decoder.graph.input_value(input));
  });
  for (const Link& link : links_between(draft, all_outputs_of(*draft.embedding),
                                        {decoder.graph, inputs}, link_by_shape)) {
    connect_stages(draft, link, *draft.embedding, decoder, false);
    decoder.of_tokens.push_back(link.input);
  }
  if (decoder.of_tokens.empty()) refuse_unlinked(*draft.embedding, decoder);
  decoder.activations = decoder.graph.downstream(decoder.of_tokens);
}

void link_decoders(WiringDraft& draft) {
  StageDraft& first = *draft.first_decoder;
  StageDraft& later = draft.last();
  const Flow& flow = first.graph.flow();
  Ends of_tokens{first.graph};
  Ends of_encoder{first.graph};
  for (const std::size_t output : all_positions(first.graph.outputs())) {
    const ValueInfo& info = first.graph.outputs()[output];
    if (info.name == first.wired.logits) continue;
    const ValueId value = first.graph.output_value(output);
    const bool is_copy = flow.producer(flow.sources(value).back()) == nullptr && rank_of(info) == 3;
    if (first.activations[value] != kUnreached) {
      of_tokens.positions.push_back(output);
    } else if (!is_copy) {
      of_encoder.positions.push_back(output);
    }
  }
  Ends states{later.graph};
  for (const Link& link : later.states) states.positions.push_back(link.input);
  for (const Link& link : links_between(draft, of_tokens, states, link_by_use)) {
    const std::size_t slot = later.wired.inputs[link.input].slot;
    first.wired.taps.push_back({note_pair(draft, link, first, later).output, slot});
    std::erase(states.positions, link.input);
    const auto own = std::ranges::find(first.states, link.output, &Link::output);
    if (own != first.states.end()) feed_from_slot(first, own->input, slot, own->reason);
  }
  if (!states.positions.empty()) {
    throw bad_input(
        "no output of '{}' starts the state '{}' of '{}'. Use files of one export and one "
        "variant, or name the output with --state OUTPUT=INPUT.",
        first.name, later.graph.inputs()[states.positions.front()].name, later.name);
  }
  for (const Link& link :
       links_between(draft, of_encoder, {later.graph, later.free_floats()}, link_by_use)) {
    connect_stages(draft, link, first, later, true);
    later.of_encoder.push_back(link.input);
  }
}

void link_encoder(WiringDraft& draft, StageDraft& decoder) {
  const auto links = links_between(draft, all_outputs_of(*draft.encoder),
                                   {decoder.graph, decoder.free_floats()}, link_by_shape);
  // A later decoder may get all that it needs from the first one.
  if (links.empty() && (draft.first_decoder == nullptr || &decoder == draft.first_decoder))
    refuse_unlinked(*draft.encoder, decoder);
  for (const Link& link : links) {
    // Keys and values have heads, or layers, and a hidden state has neither.
    const bool is_cache = rank_of(decoder.graph.inputs()[link.input]) > 3;
    connect_stages(draft, link, *draft.encoder, decoder, is_cache);
    decoder.of_encoder.push_back(link.input);
  }
}

}  // namespace ort_runner
