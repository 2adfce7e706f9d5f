#pragma once

#include "worker/steps/text_maker.hpp"

namespace ort_runner {

// A model whose one inference gives the logits after each token of a text, each from the cache, and
// then the tokens that it makes by itself. For a transcript the logits are the first token's.
class ScoringStep final : public CallStep {
 public:
  // The workload's first output is the logits. It runs free only if it has others.
  ScoringStep(Engine& engine, Sessions sessions, const Workload& workload);

  void prepare(const Values& inputs) override;
  void run(const Values& inputs) override;

 private:
  Value logits_in_one_call();
  Value logits_step_by_step();
  Value value_with(const Tensor& tensor);

  TokenChain chain_;
  TextMaker maker_{chain_};
  Tokens text_;
};

}  // namespace ort_runner
