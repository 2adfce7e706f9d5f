#include "inputs/loop/decoder_wiring.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "inputs/loop/context.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/loop/state_pairs.hpp"
#include "inputs/loop/state_slots.hpp"
#include "inputs/loop/step_inputs.hpp"

namespace ort_runner {
namespace {

// One stage, while it is being wired.
struct Part {
  const StageGraph& graph;
  const std::string& name;
  WiredStage& wired;
  Indices free;        // the inputs that have no wire yet
  Indices of_tokens;   // those that bring the tokens, or their vectors
  Indices of_encoder;  // those that bring what an encoder made
  std::vector<Link> states;
  std::vector<std::int32_t> activations;

  void set(std::size_t input, Wire wire) {
    wired.inputs[input] = std::move(wire);
    std::erase(free, input);
  }

  Indices free_floats() const {
    Indices floats = free;
    std::erase_if(floats, [&](std::size_t input) { return !holds_floats(graph.inputs()[input]); });
    return floats;
  }
};

Indices all_of(const std::vector<ValueInfo>& values) {
  Indices all(values.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  return all;
}

PromptNeed prompt_need(const Part& part, const TokenInput& tokens) {
  const Shape& shape = tokens.wire.shape;
  const auto axis = static_cast<std::size_t>(std::ranges::find(shape, kNewTokens) - shape.begin());
  return {part.graph.inputs()[tokens.input], tokens.vocabulary, axis < shape.size() ? axis : 0};
}

class DecoderWirer {
 public:
  DecoderWirer(const ModelSet& models, const std::deque<StageGraph>& graphs, const Case& measured)
      : models_(models), measured_(measured), wiring_(result_.wiring) {
    wiring_.stages.resize(graphs.size());
    parts_.reserve(graphs.size());
    for (std::size_t i = 0; i < graphs.size(); ++i) {
      WiredStage& wired = wiring_.stages[i];
      wired.role = models.stages[i].role;
      wired.inputs.resize(graphs[i].inputs().size());
      Part& part = parts_.emplace_back(
          Part{graphs[i], models.stages[i].name, wired, all_of(graphs[i].inputs())});
      if (wired.role == StageRole::kEncoder) encoder_ = &part;
      if (wired.role == StageRole::kEmbedding) embedding_ = &part;
      if (wired.role == StageRole::kFirstDecoder && i + 1 < graphs.size()) first_ = &part;
    }
  }

  WiredDecoder run() && {
    wire_state();
    if (encoder_ != nullptr) wire_encoder();
    if (embedding_ != nullptr) wire_tokens(*embedding_);
    for (Part* decoder : decoders()) find_activations(*decoder);
    if (first_ != nullptr) link_decoders();
    for (Part* decoder : decoders()) {
      if (encoder_ != nullptr) link_encoder(*decoder);
      wire_the_rest(*decoder);
    }
    if (embedding_ != nullptr) wire_the_rest(*embedding_);
    size_state();
    result_.states = last().states;
    return std::move(result_);
  }

 private:
  Part& last() { return parts_.back(); }
  std::vector<Part*> decoders() {
    return first_ == nullptr ? std::vector{&last()} : std::vector{first_, &last()};
  }

  static void feed(Part& to, std::size_t input, std::size_t slot, const std::string& reason) {
    to.set(input, {.input = to.graph.inputs()[input].name,
                   .feed = Feed::kSlot,
                   .slot = slot,
                   .reason = reason});
  }

  StatePair note(const Link& link, const Part& from, const Part& to) {
    StatePair pair = named_pair(link, from.graph, to.graph);
    if (link.is_guess) result_.guesses.push_back(guess_text(pair));
    return pair;
  }

  // The slot that holds an output of another stage, which is made if there is none.
  std::size_t connect(const Link& link, Part& from, Part& to, bool is_state) {
    const StatePair pair = note(link, from, to);
    auto tap = std::ranges::find(from.wired.taps, pair.output, &Tap::output);
    if (tap == from.wired.taps.end()) {
      tap = from.wired.taps.insert(tap, {pair.output, wiring_.slots.size()});
      wiring_.slots.push_back(
          {.type = to.graph.inputs()[link.input].type.element, .is_state = is_state});
    }
    feed(to, link.input, tap->slot,
         fmt::format("'{}' of {}: {}", pair.output, from.name, pair.reason));
    if (is_state && &to == &last()) {
      wiring_.states.push_back(
          {pair.output, pair.input, fmt::format("made once, by {}; {}", from.name, pair.reason)});
    }
    return tap->slot;
  }

  void wire_state() {
    Part& decoder = last();
    KeyValues given = measured_.loop.states;
    std::erase_if(
        given, [&](const auto& pair) { return !position_of(decoder.graph.outputs(), pair.first); });
    decoder.states = pair_state(decoder.graph, given);
    if (decoder.states.empty()) refuse_for_want_of_state(decoder.graph.model(), "--generate");
    for (const Link& link : decoder.states) {
      const StatePair& pair = wiring_.states.emplace_back(note(link, decoder, decoder));
      feed(decoder, link.input, wiring_.slots.size(), pair.reason);
      decoder.wired.taps.push_back({pair.output, wiring_.slots.size(), link.is_first_only});
      wiring_.slots.emplace_back();
      if (link.is_first_only) decoder.of_encoder.push_back(link.input);
    }
    if (first_ != nullptr) first_->states = pair_state(first_->graph, {});
  }

  // As --state says, and then as `link` finds.
  std::vector<Link> links_between(Ends outputs, Ends inputs, const auto& link) {
    std::vector<Link> links;
    for (const auto& [output_name, input_name] : measured_.loop.states) {
      const auto output = position_of(outputs.stage.outputs(), output_name);
      const auto input = position_of(inputs.stage.inputs(), input_name);
      if (!output || (input && position_of(last().graph.outputs(), output_name))) continue;
      if (!input && input_name != kNoInput) continue;
      std::erase(outputs.positions, *output);
      if (input && std::erase(inputs.positions, *input) > 0) {
        links.push_back({*output, *input, "given by --state"});
      }
    }
    std::ranges::move(link(outputs, inputs), std::back_inserter(links));
    return links;
  }

  std::string unique_name(const std::string& name) const {
    const DataNeeds& needs = result_.needs;
    const bool is_taken =
        name == needs.prompt.input.name || (needs.counted && name == needs.counted->input.name) ||
        std::ranges::any_of(needs.others,
                            [&](const DataNeed& need) { return need.input.name == name; });
    return is_taken ? unique_name("decoder_" + name) : name;
  }

  void plan(Part& part, std::size_t input, DataNeed need, const std::string& reason) {
    need.stage = &part.graph;
    need.input = part.graph.inputs()[input];
    std::vector<DataNeed>& others = result_.needs.others;
    // Two decoders take the same data.
    const bool is_shared = std::ranges::any_of(others, [&](const DataNeed& other) {
      return other.input.name == need.input.name &&
             (encoder_ == nullptr || other.stage != &encoder_->graph);
    });
    if (!is_shared) need.input.name = unique_name(need.input.name);
    part.set(
        input,
        {.input = part.graph.inputs()[input].name, .source = need.input.name, .reason = reason});
    if (!is_shared) others.push_back(std::move(need));
  }

  void check_tokens(const TokenInput& tokens) {
    if (tokens.batch > 1) {
      throw bad_input(
          "--generate times one sequence, but '{}' takes a batch of {}. Export the model with a "
          "batch of 1, or an open one.",
          tokens.wire.input, tokens.batch);
    }
    if (tokens.is_guess)
      result_.guesses.push_back(fmt::format("'{}' takes the tokens", tokens.wire.input));
  }

  void wire_encoder() {
    Part& part = *encoder_;
    const auto tokens = find_tokens(part.graph, part.free, {});
    const Indices floats = part.free_floats();
    const bool takes_features = std::ranges::any_of(
        floats, [&](std::size_t input) { return rank_of(part.graph.inputs()[input]) > 2; });
    if (tokens && !takes_features) {
      check_tokens(*tokens);
      result_.needs.counted = prompt_need(part, *tokens);
      result_.needs.counted->fixed_length = tokens->fixed_length;
      wiring_.counted = tokens->wire.input;
      part.set(
          tokens->input,
          {.input = wiring_.counted, .source = wiring_.counted, .reason = tokens->wire.reason});
      result_.encoder_context = encoder_context(part.graph, *tokens);
    }
    part.activations =
        part.graph.downstream(result_.needs.counted ? Indices{tokens->input} : floats);
    for (const std::size_t input : Indices(part.free)) {
      const ValueInfo& info = part.graph.inputs()[input];
      const Wire wire =
          read_step_input(part.graph, input, part.activations, {.has_growing_cache = true}).wire;
      const bool is_mask = wire.feed == Feed::kMask && wire.seen == 1;
      if (is_mask) encoder_mask_ = info;
      const bool is_per_token = rank_of(info) == 2 && info.type.axes->back().is_open();
      plan(part, input, {.is_mask = is_mask, .follows_prompt = is_per_token}, "");
    }
  }

  void wire_tokens(Part& part) {
    Indices candidates = part.free;
    for (const Link& link : part.states) std::erase(candidates, link.input);
    const auto tokens = find_tokens(part.graph, candidates, part.states);
    if (!tokens) {
      throw bad_input(
          "--generate found no input of '{}' that takes tokens: none is looked up in a table. If "
          "another file turns tokens into vectors, give the folder that has both. For audio or "
          "video, use --stream.",
          part.name);
    }
    check_tokens(*tokens);
    part.set(tokens->input, tokens->wire);
    part.of_tokens = {tokens->input};
    part.activations = part.graph.downstream(part.of_tokens);
    PromptNeed& prompt = result_.needs.prompt;
    if (wiring_.prompt.empty()) {
      wiring_.prompt = unique_name(tokens->wire.input);
      prompt = prompt_need(part, *tokens);
      prompt.input.name = wiring_.prompt;
      if (tokens->fixed_length == 1) wiring_.tokens_per_call = 1;
      if (tokens->fixed_length > 1) prompt.fixed_length = tokens->fixed_length;
    }
    if (tokens->fixed_length > 1 && &part != first_) {
      throw bad_input(
          "'{}' takes exactly {} tokens, but each step of a generation has one. Export the model "
          "with an open length, or a length of 1.",
          tokens->wire.input, *tokens->fixed_length);
    }
    if (tokens->fixed_length == 1) one_token_parts_.push_back(&part);
  }

  void find_activations(Part& decoder) {
    if (embedding_ == nullptr) {
      wire_tokens(decoder);
    } else {
      // An encoder's output may have the same shape, but comes in at a later layer.
      Indices inputs = decoder.free_floats();
      std::ranges::stable_sort(inputs, std::greater(), [&](std::size_t input) {
        return decoder.graph.flow().layers_after(decoder.graph.input_value(input));
      });
      for (const Link& link :
           links_between({embedding_->graph, all_of(embedding_->graph.outputs())},
                         {decoder.graph, inputs}, link_by_shape)) {
        connect(link, *embedding_, decoder, false);
        decoder.of_tokens.push_back(link.input);
      }
      if (decoder.of_tokens.empty()) refuse_unlinked(*embedding_, decoder);
      decoder.activations = decoder.graph.downstream(decoder.of_tokens);
    }
    std::int64_t& vocabulary = result_.needs.prompt.vocabulary;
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

  [[noreturn]] static void refuse_unlinked(const Part& from, const Part& to) {
    throw bad_input(
        "no output of '{}' has the type and shape of an input of '{}'. Use files of one export and "
        "one variant.",
        from.name, to.name);
  }

  void link_decoders() {
    Part& later = last();
    Ends of_tokens{first_->graph};
    Ends of_encoder{first_->graph};
    for (const std::size_t output : all_of(first_->graph.outputs())) {
      const ValueId value = first_->graph.output_value(output);
      const bool is_copy =
          first_->graph.flow().producer(first_->graph.flow().sources(value).back()) == nullptr &&
          rank_of(first_->graph.outputs()[output]) == 3;
      if (first_->graph.outputs()[output].name == first_->wired.logits) continue;
      if (first_->activations[value] != kUnreached) {
        of_tokens.positions.push_back(output);
      } else if (!is_copy) {
        of_encoder.positions.push_back(output);
      }
    }
    Ends states{later.graph};
    for (const Link& link : later.states) states.positions.push_back(link.input);
    for (const Link& link : links_between(of_tokens, states, link_by_use)) {
      const std::size_t slot = later.wired.inputs[link.input].slot;
      first_->wired.taps.push_back({note(link, *first_, later).output, slot});
      std::erase(states.positions, link.input);
      const auto own = std::ranges::find(first_->states, link.output, &Link::output);
      if (own != first_->states.end()) feed(*first_, own->input, slot, own->reason);
    }
    if (!states.positions.empty()) {
      throw bad_input(
          "no output of '{}' starts the state '{}' of '{}'. Use files of one export and one "
          "variant, or name the output with --state OUTPUT=INPUT.",
          first_->name, later.graph.inputs()[states.positions.front()].name, later.name);
    }
    for (const Link& link :
         links_between(of_encoder, {later.graph, later.free_floats()}, link_by_use)) {
      connect(link, *first_, later, true);
      later.of_encoder.push_back(link.input);
    }
  }

  void link_encoder(Part& decoder) {
    const auto links = links_between({encoder_->graph, all_of(encoder_->graph.outputs())},
                                     {decoder.graph, decoder.free_floats()}, link_by_shape);
    if (links.empty() && (first_ == nullptr || &decoder == first_))
      refuse_unlinked(*encoder_, decoder);
    for (const Link& link : links) {
      // Keys and values have heads, or layers, and a hidden state has neither.
      connect(link, *encoder_, decoder, rank_of(decoder.graph.inputs()[link.input]) > 3);
      decoder.of_encoder.push_back(link.input);
    }
  }

  StepSetting setting_of(const Part& part) {
    StepSetting setting{.takes_one_token = std::ranges::count(one_token_parts_, &part) > 0};
    const FirstProducts products(last().graph.flow(), last().graph.facts());
    for (const Link& link : last().states) {
      const bool grows = lengthened_axis(last().graph, link).has_value();
      const auto product = products.after(last().graph.input_value(link.input));
      const bool is_attended = product && !contains(last().graph.flow().node(*product).op, "Conv");
      setting.has_growing_cache |= grows;
      setting.has_sliding_cache |=
          !grows && is_attended && link.trail && link.trail->is_lengthened && link.trail->is_cut;
    }
    return setting;
  }

  // The first attention that an encoder's mask acts on has read the encoder's output.
  static bool masks_encoder(const Part& part, const StepInput& step,
                            const std::vector<std::int32_t>& from_encoder) {
    if (step.wire.feed != Feed::kMask || !step.uses.meeting) return false;
    return std::ranges::any_of(
        part.graph.flow().node(*step.uses.meeting).inputs,
        [&](ValueId value) { return value != kNoValue && from_encoder[value] != kUnreached; });
  }

  // Returns whether the condition picks the branch that reads the cache.
  static bool switches_cache(const Part& part, const StepInput& step) {
    const ValueId condition =
        part.graph.flow().node(step.uses.places.at(StepUse::kCondition)).inputs.front();
    return std::ranges::any_of(part.states, [&](const Link& link) {
      const auto branch = only_branch_reading(part.graph, link.input, condition);
      if (!branch || *branch) return branch.has_value();
      throw bad_input(
          "'{}' must be false for the cache to be read, and --generate only knows a flag that is "
          "true then. Export the decoder without the branch.",
          step.wire.input);
    });
  }

  void wire_the_rest(Part& part) {
    const StepSetting setting = setting_of(part);
    std::map<std::size_t, StepInput> steps;
    Indices of_encoder = part.of_encoder;
    for (const std::size_t input : part.free) {
      const StepInput& step = steps[input] =
          read_step_input(part.graph, input, part.activations, setting);
      const ValueInfo& info = part.graph.inputs()[input];
      if (step.wire.feed == Feed::kPlanned && holds_floats(info) && rank_of(info) > 2) {
        of_encoder.push_back(input);
      }
    }
    follows_encoder_ |= !of_encoder.empty() && &part != embedding_;
    const auto from_encoder = part.graph.downstream(of_encoder);
    for (const auto& [input, step] : steps) {
      const Wire& wire = step.wire;
      const bool is_given = has_given_values(wire.input, measured_.inputs);
      if (masks_encoder(part, step, from_encoder)) {
        wire_encoder_mask(part, input);
      } else if (wire.feed == Feed::kPlanned || (step.is_guess && is_given) ||
                 (wire.feed == Feed::kHasPast && !switches_cache(part, step))) {
        plan(part, input, {}, "the same in every call");
      } else {
        part.set(input, wire);
      }
      if (step.is_guess && !is_given) {
        result_.guesses.push_back(fmt::format("'{}' is {} (--value sets it)", wire.input,
                                              wire.reason.substr(0, wire.reason.find(':'))));
      }
    }
  }

  void wire_encoder_mask(Part& part, std::size_t input) {
    const ValueInfo& info = part.graph.inputs()[input];
    const std::string reason = "the mask of the encoder's output";
    if (encoder_mask_ && result_.needs.counted &&
        fit_of(encoder_mask_->type, info.type) != Fit::kNone) {
      return part.set(input, {.input = info.name, .source = encoder_mask_->name, .reason = reason});
    }
    plan(part, input, {.is_mask = true, .follows_prompt = true}, reason);
  }

  void size_state() {
    Part& decoder = last();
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
    const std::vector<Slot> slots = state_slots(decoder.graph, decoder.states, sketched,
                                                measured_.inputs, models_.facts, result_.guesses);
    std::ranges::copy(slots, wiring_.slots.begin());
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const Link& link = decoder.states[i];
      result_.can_share.push_back(first_ == nullptr && can_share_buffer(decoder.graph, link));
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
    wiring_.context = decoder_context(decoder.graph, decoder.wired, sketched);
    if (!wiring_.context) wiring_.context = models_.facts.context_length;
    if (!follows_encoder_) return;
    result_.needs.prompt.start =
        models_.facts.start_token.value_or(Stated<std::int64_t>{0, "a guess"});
  }

  const ModelSet& models_;
  const Case& measured_;
  WiredDecoder result_;
  Wiring& wiring_;
  std::vector<Part> parts_;
  Part* encoder_ = nullptr;
  Part* embedding_ = nullptr;
  Part* first_ = nullptr;
  std::vector<const Part*> one_token_parts_;
  std::optional<ValueInfo> encoder_mask_;
  bool follows_encoder_ = false;
};

}  // namespace

WiredDecoder wire_decoder(const ModelSet& models, const std::deque<StageGraph>& graphs,
                          const Case& measured) {
  return DecoderWirer(models, graphs, measured).run();
}

}  // namespace ort_runner
