#pragma once

#include "worker/steps/token_chain.hpp"

namespace ort_runner {

// A language model whose one inference gives the logits after each token of a prompt.
class ScoringStep final : public CallStep {
 public:
  // The workload's first output is the logits. Any others are the last stage's, in its last call.
  ScoringStep(Engine& engine, Sessions sessions, const Workload& workload);

  void prepare(const Values& inputs) override;
  void run(const Values& inputs) override;

 private:
  Value logits_step_by_step();

  std::size_t first_output_slot_;
  TokenChain chain_;
  Tokens prompt_;
  bool goes_step_by_step_;  // since a call takes one token, or scores only its last
};

}  // namespace ort_runner
