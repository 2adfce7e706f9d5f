#pragma once

#include <deque>

#include "core/clock.hpp"
#include "worker/steps/call_step.hpp"
#include "worker/steps/slots.hpp"
#include "worker/steps/token_tensors.hpp"

namespace ort_runner {

// The stages of a model that takes tokens, wired together. Each state output is the next call's
// input as it is.
class TokenChain {
 public:
  TokenChain(Engine& engine, Wiring wiring, Sessions sessions);

  // An empty cache for this many tokens. `planned` must outlive the calls.
  void restart(const Values& planned, std::int64_t capacity);

  // An empty cache again, but an encoder's outputs stay.
  void rewind();

  // Runs any encoder first, once. Returns all logits of the last call, which hold until the next.
  TensorView feed_prompt(std::span<const std::int64_t> tokens);
  TensorView feed(std::int64_t token);

  // The caller owns them then.
  Value give_up_logits() { return std::exchange(logits_.all().front(), Value()); }

  Tokens prompt_in(const Values& planned) const;

  // Inside the runtime, since this was last asked.
  Clock::duration take_time_of(std::size_t stage) {
    return std::exchange(stages_[stage].spent, {});
  }

  const Slots& slots() const { return slots_; }
  const Wiring& wiring() const { return wiring_; }
  Sessions sessions() const { return sessions_; }

 private:
  // What one kind of call asks for: the slots' outputs, and then any logits.
  struct Wanted {
    Values outputs;
    std::vector<std::size_t> slots;
  };

  struct Stage {
    const WiredStage& wired;
    Session& session;
    std::vector<const Wire*> wires;  // of `inputs`
    std::optional<Values> inputs;
    Values made;  // those that the loop feeds itself, by the stage's wires
    std::vector<TensorView> views;
    Wanted first;
    Wanted later;
    Clock::duration spent{};
  };

  Wanted wanted_of(const WiredStage& wired, bool is_first);
  TensorView decode_piece(std::span<const std::int64_t> tokens);
  void call(Stage& stage, const Piece& piece);
  Value made_value(Stage& stage, const Wire& wire, const Piece& piece);

  Engine& engine_;
  Wiring wiring_;
  Sessions sessions_;
  Borrower borrower_;
  Slots slots_;
  Values logits_;
  std::deque<Stage> stages_;
  std::int64_t past_ = 0;
  std::int64_t capacity_ = 0;
  bool is_encoded_ = false;
  Shape shape_;  // kept, so that a step allocates nothing for it
};

}  // namespace ort_runner
