#pragma once

#include "worker/loop/token_chain.hpp"

namespace ort_runner {

// A language model whose one inference gives the logits after each token of a prompt.
class ScoringSession final : public Session {
 public:
  // The first output is the logits. Any others are the last stage's, in its last call.
  ScoringSession(Engine& engine, Wiring wiring, const Words& outputs,
                 std::vector<std::unique_ptr<Session>> sessions);

  void bind(const Values& inputs, Values& outputs) override;
  void run(const Values& inputs, Values& outputs) override;
  std::string end_profile() override { return chain_.sessions().back()->end_profile(); }

 private:
  Value logits_step_by_step();

  Engine& engine_;
  std::size_t first_output_slot_;
  TokenChain chain_;
  Tokens prompt_;
  bool goes_step_by_step_;  // since a call takes one token, or scores only its last
};

}  // namespace ort_runner
