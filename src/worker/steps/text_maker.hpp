#pragma once

#include "worker/steps/token_chain.hpp"

namespace ort_runner {

// Runs a model free, as an application would: greedy tokens from the cache until end-of-text.
class TextMaker {
 public:
  explicit TextMaker(TokenChain& chain) : chain_(chain), run_(chain.wiring().free_run) {}

  // Restarts the chain, and feeds as much of the prompt as leaves room. An empty prompt stands for
  // the model's own opening. Returns the logits of the first new token.
  TensorView start(const Values& inputs, Tokens prompt);

  // From those logits on. The tensors are the tokens and, for a transcript, their leads.
  std::vector<NamedTensor> finish(TensorView logits);

 private:
  TensorView feed_opening();

  TokenChain& chain_;
  const FreeRun& run_;
  std::int64_t room_ = 0;  // for new tokens
};

}  // namespace ort_runner
