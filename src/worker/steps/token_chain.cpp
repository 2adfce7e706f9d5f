#include "worker/steps/token_chain.hpp"

#include "formats/elements.hpp"

namespace ort_runner {

TokenChain::TokenChain(Engine& engine, Wiring wiring, Sessions sessions)
    : engine_(engine),
      wiring_(std::move(wiring)),
      sessions_(sessions),
      slots_(engine, wiring_.slots),
      logits_(engine, {"logits"}) {
  for (const WiredStage& wired : wiring_.stages) {
    stages_.push_back({.wired = wired,
                       .session = *sessions_[stages_.size()],
                       .made = Values(engine, Words(wired.inputs.size())),
                       .views = std::vector<TensorView>(wired.inputs.size()),
                       .first = wanted_of(wired, true),
                       .later = wanted_of(wired, false)});
  }
}

TokenChain::Wanted TokenChain::wanted_of(const WiredStage& wired, bool is_first) {
  Wanted wanted{Values(borrower_, {})};
  for (const Tap& tap : wired.taps) {
    if (tap.is_first_only && !is_first) continue;
    wanted.outputs.add(tap.output, Value());
    wanted.slots.push_back(tap.slot);
  }
  if (wired.logits) wanted.outputs.add(*wired.logits, Value());
  return wanted;
}

Tokens TokenChain::prompt_in(const Values& planned) const {
  Tokens tokens;
  for (const double number : numbers_in(engine_.view_of(planned_value(planned, wiring_.prompt))))
    tokens.push_back(to_integer(number));
  return tokens;
}

void TokenChain::restart(const Values& planned, std::int64_t capacity) {
  past_ = 0;
  capacity_ = capacity;
  is_encoded_ = false;
  logits_.release();
  slots_.restart(capacity);
  for (Stage& stage : stages_) {
    stage.spent = {};
    stage.wires.clear();
    Values& inputs = stage.inputs.emplace(borrower_, Words());
    for (const Wire& wire : stage.wired.inputs) {
      const bool is_planned = wire.feed == Feed::kPlanned;
      const Value value = is_planned ? planned_value(planned, wire.source) : Value();
      if (is_planned && value == Value()) continue;
      inputs.add(wire.input, value);
      stage.wires.push_back(&wire);
    }
  }
}

void TokenChain::rewind() {
  if (std::exchange(past_, 0) > 0) slots_.zero_states(capacity_);
}

TensorView TokenChain::feed_prompt(std::span<const std::int64_t> tokens) {
  for (Stage& stage : stages_) {
    if (stage.wired.role == StageRole::kEncoder && !is_encoded_) call(stage, {0, tokens});
  }
  is_encoded_ = true;
  const auto most = static_cast<std::size_t>(wiring_.tokens_per_call.value_or(std::ssize(tokens)));
  for (; tokens.size() > most; tokens = tokens.subspan(most)) decode_piece(tokens.first(most));
  return decode_piece(tokens);
}

TensorView TokenChain::feed(std::int64_t token) { return decode_piece({&token, 1}); }

TensorView TokenChain::decode_piece(std::span<const std::int64_t> tokens) {
  // A prompt's logits can be the largest tensor of all.
  logits_.release();
  const StageRole idle = past_ == 0 ? StageRole::kLaterDecoder : StageRole::kFirstDecoder;
  for (Stage& stage : stages_) {
    if (stage.wired.role != StageRole::kEncoder && stage.wired.role != idle)
      call(stage, {past_, tokens});
  }
  past_ += std::ssize(tokens);
  return engine_.view_of(logits_.all().front());
}

Value TokenChain::made_value(Stage& stage, const Wire& wire, const Piece& piece) {
  const auto index = static_cast<std::size_t>(&wire - stage.wired.inputs.data());
  Value& value = stage.made.all()[index];
  TensorView& view = stage.views[index];
  set_shape_at(wire, piece, shape_);
  if (value == Value() || view.shape != shape_) {
    const Value old = std::exchange(value, engine_.make_zeros(wire.type, shape_));
    if (old != Value()) engine_.release(old);
    view = engine_.view_of(value);
  }
  fill_at(wire, piece, view);
  return value;
}

void TokenChain::call(Stage& stage, const Piece& piece) {
  Values& inputs = stage.inputs.value();
  for (std::size_t i = 0; i < stage.wires.size(); ++i) {
    const Wire& wire = *stage.wires[i];
    if (wire.feed == Feed::kPlanned) continue;
    inputs.all()[i] = wire.feed == Feed::kSlot ? slots_[wire.slot] : made_value(stage, wire, piece);
  }
  Wanted& wanted = piece.past == 0 ? stage.first : stage.later;
  const std::span<Value> outputs = wanted.outputs.all();
  std::ranges::fill(outputs, Value());
  for (std::size_t i = 0; i < wanted.slots.size(); ++i) {
    if (wiring_.slots[wanted.slots[i]].is_shared) outputs[i] = slots_[wanted.slots[i]];
  }
  const auto start = Clock::now();
  stage.session.run(inputs, wanted.outputs);
  stage.spent += Clock::now() - start;
  for (std::size_t i = 0; i < wanted.slots.size(); ++i) slots_.take(wanted.slots[i], outputs[i]);
  if (stage.wired.logits) logits_.all().front() = outputs.back();
}

}  // namespace ort_runner
