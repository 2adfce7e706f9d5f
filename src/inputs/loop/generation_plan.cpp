#include <algorithm>

#include "core/error.hpp"
#include "inputs/loop/decoder_wiring.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/loop/loop_kinds.hpp"
#include "inputs/loop/state_pairs.hpp"
#include "inputs/loop/state_slots.hpp"
#include "model/tokens/detokeniser.hpp"
#include "model/tokens/text_rules.hpp"

namespace ort_runner {
namespace {

constexpr std::int64_t kDefaultPromptTokens = 128;
constexpr std::int64_t kDefaultNewTokens = 64;

using Context = std::optional<Stated<std::int64_t>>;

// The last token that is chosen is never fed.
std::int64_t room_in(const Context& context) {
  return context ? context->value + 1 : std::numeric_limits<std::int64_t>::max();
}

void choose_default_lengths(const LoopSettings& loop, WiredDecoder& decoder) {
  DataNeeds& needs = decoder.needs;
  if (needs.counted) {
    needs.counted->default_length =
        std::min(kDefaultPromptTokens, room_in(decoder.encoder_context) - 1);
  }
  if (needs.prompt.start) return;
  const std::int64_t room = room_in(decoder.wiring.context);
  const std::int64_t added =
      loop.new_tokens.value_or(std::clamp<std::int64_t>(room / 3, 1, kDefaultNewTokens));
  needs.prompt.default_length = std::clamp<std::int64_t>(room - added, 1, kDefaultPromptTokens);
}

void check_context(std::int64_t prompt, std::int64_t added, const Context& context) {
  if (!context || prompt <= room_in(context) - added) return;
  const std::string cure =
      prompt > context->value
          ? fmt::format("Give a prompt of at most {} (--prompt-tokens).", context->value)
          : fmt::format("Use --new-tokens {}{}.", room_in(context) - prompt,
                        prompt > 1 ? ", or a shorter prompt" : " or fewer");
  throw bad_input(
      "the model holds at most {} tokens ({}), but a prompt of {} and {} need room for {} (the "
      "last new token takes none). {}",
      context->value, context->source, count_text(static_cast<std::uint64_t>(prompt), "token"),
      count_text(static_cast<std::uint64_t>(added), "new token"),
      static_cast<std::uint64_t>(prompt) + static_cast<std::uint64_t>(added) - 1, cure);
}

void check_encoder_context(std::int64_t prompt, const Context& context) {
  if (!context || prompt <= context->value) return;
  throw bad_input(
      "the encoder holds at most {} tokens ({}), but the prompt has {}. Give a shorter one "
      "(--prompt-tokens).",
      context->value, context->source, prompt);
}

void choose_cache(const LoopSettings& loop, const LoopFacts& facts, WiredDecoder& decoder) {
  std::vector<Slot>& slots = decoder.wiring.slots;
  // Attention needs all of its caches to be of one length.
  bool can_share = std::ranges::count(decoder.can_share, true) > 0;
  for (std::size_t i = 0; i < decoder.can_share.size(); ++i)
    can_share &= decoder.can_share[i] || !decoder.states[i].overrules_graph;
  if (loop.cache == "shared" && !can_share) {
    throw bad_input(
        "--cache shared needs a cache that only GroupQueryAttention reads and writes, and this "
        "decoder has none. Drop the flag, or convert the model with onnxruntime-genai's builder.");
  }
  if (loop.cache == "growing" &&
      std::ranges::none_of(slots, [](const Slot& slot) { return slot.growing_axis.has_value(); })) {
    throw bad_input(
        "--cache growing does not apply, since this decoder's state has a fixed size. Drop the "
        "flag.");
  }
  const bool shares =
      loop.cache ? loop.cache == "shared" : !facts.shares_buffer || facts.shares_buffer->value;
  for (std::size_t i = 0; i < decoder.can_share.size(); ++i) {
    slots[i].is_shared = shares && can_share && decoder.can_share[i];
  }
}

// Flags may call the tokens of a decoder after an encoder "decoder_input_ids", whatever its file
// calls them.
void accept_usual_name(const std::string& prompt, InputSettings& settings) {
  const auto rename = [&](auto& flags) {
    if (auto entry = flags.extract("decoder_input_ids")) flags.emplace(prompt, entry.mapped());
  };
  rename(settings.files);
  rename(settings.values);
  rename(settings.ranges);
}

void check_flags(const std::deque<StageGraph>& graphs, const WiredDecoder& decoder,
                 const InputSettings& settings, std::vector<Warning>& warnings) {
  const DataNeeds& needs = decoder.needs;
  std::vector<ValueInfo> all{needs.prompt.input};
  if (needs.counted) all.push_back(needs.counted->input);
  for (const DataNeed& need : needs.others) all.push_back(need.input);
  const std::vector<ValueInfo> planned = all;
  KeyValues supplied;
  for (std::size_t stage = 0; stage < graphs.size(); ++stage) {
    const std::vector<ValueInfo>& inputs = graphs[stage].inputs();
    all.insert(all.end(), inputs.begin(), inputs.end());
    for (const Wire& wire : decoder.wiring.stages[stage].inputs) {
      const bool has_zeros = wire.feed == Feed::kSlot && decoder.wiring.slots[wire.slot].zeros;
      if (!position_of(planned, wire.input) && !has_zeros)
        supplied.emplace(wire.input, wire.reason);
    }
  }
  check_input_flags(all, supplied, settings, warnings);
}

// Only an answer to given data is worth judging. `has_own_opening` says that a decoder after an
// encoder was given its prompt.
void plan_text(const ModelSet& models, const Case& measured, const InputPlan& plan,
               bool has_own_opening, WiredDecoder& decoder) {
  Wiring& wiring = decoder.wiring;
  if (auto text_of = read_detokeniser(models.stages.back().model, measured.preparing.processor))
    wiring.text_of_tokens = std::move(*text_of);
  FreeRun& run = wiring.free_run = free_run_of(models, wiring);
  if (has_own_opening) run.rules.opening.clear();
  if (std::ranges::none_of(plan.inputs, &InputRecipe::is_read, &PlannedInput::recipe)) return;
  run.transcribes = decoder.needs.prompt.start.has_value();
  run.most_tokens = run.transcribes ? kMostTranscribedTokens : wiring.new_tokens;
}

}  // namespace

LoopPlan plan_generation(const ModelSet& models, const std::deque<StageGraph>& graphs,
                         const Case& measured, std::uint64_t available_bytes,
                         std::vector<Warning>& warnings) {
  WiredDecoder decoder = wire_decoder(models, graphs, measured);
  Wiring& wiring = decoder.wiring;
  const LoopSettings& loop = measured.loop;
  Case asked = measured;
  if (decoder.needs.prompt.start) accept_usual_name(wiring.prompt, asked.inputs);
  check_flags(graphs, decoder, asked.inputs, warnings);
  choose_cache(loop, models.facts, decoder);
  choose_default_lengths(loop, decoder);

  const auto new_tokens_after = [&](std::int64_t prompt) {
    return loop.new_tokens.value_or(
        std::clamp<std::int64_t>(room_in(wiring.context) - prompt, 1, kDefaultNewTokens));
  };
  const auto check_lengths = [&](std::int64_t prompt) {
    check_context(prompt, new_tokens_after(prompt), wiring.context);
    const double fed =
        static_cast<double>(prompt) + static_cast<double>(new_tokens_after(prompt) - 1);
    check_state_size(wiring.slots, to_integer(fed), available_bytes);
  };
  // Before a prompt of that length is made.
  for (const std::int64_t length : loop.prompt_tokens) {
    if (decoder.needs.counted) check_encoder_context(length, decoder.encoder_context);
    if (!decoder.needs.counted) check_lengths(length);
  }
  InputPlan plan = plan_prompts(decoder.needs, asked, available_bytes, warnings);
  if (decoder.needs.counted) {
    check_encoder_context(longest_prompt(plan, wiring.counted), decoder.encoder_context);
  }
  const std::int64_t prompt = longest_prompt(plan, wiring.prompt);
  check_lengths(prompt);
  wiring.new_tokens = new_tokens_after(prompt);

  const auto first = std::ranges::find_if(
      plan.inputs, [&](const PlannedInput& input) { return input.recipe.name == wiring.prompt; });
  const bool is_given = first->recipe.is_read() || has_given_values(wiring.prompt, asked.inputs);
  if (decoder.needs.prompt.start && !models.facts.start_token && !is_given) {
    decoder.guesses.push_back(fmt::format("the decoder starts from token 0 (--value {} sets it)",
                                          shell_word(wiring.prompt + "=ID")));
  }
  plan_text(models, measured, plan, is_given, decoder);
  warn_of_overrides(graphs.back(), decoder.states, warnings);
  warn_of_guesses(decoder.guesses, warnings);
  return {std::move(wiring), std::move(plan)};
}

}  // namespace ort_runner
