#pragma once

#include <map>

#include "worker/steps/token_chain.hpp"

namespace ort_runner {

// A model whose one inference is a whole generation: a prompt, and then greedy steps.
class GenerationStep final : public CallStep {
 public:
  GenerationStep(Engine& engine, Sessions sessions, const Workload& workload);

  void prepare(const Values& inputs) override;
  void run(const Values& inputs) override;
  void collect() override;

  // Each token, and each model on the prompt and on the steps.
  std::int64_t part_count() const override {
    return std::ssize(tokens_) + (2 * std::ssize(prompt_times_));
  }
  void put_parts_at(SampleBuffer& samples, std::size_t slot) override;

  // The tokens, and the logits that chose the last of them.
  std::vector<NamedTensor> timed_outputs(const Values& inputs) override;
  std::vector<std::optional<Shape>> timed_shapes(const Values& inputs) override;

  // The logits of the first few steps, on tokens that are the same for any model. Greedy ones would
  // make every later row differ once two models part. On given data, also what a text task reads.
  std::vector<NamedTensor> comparable_outputs(const Values& inputs) override;

  // Holds the last generation on that data set against a whole pass.
  std::optional<GenerationCheck> check(const Values& inputs) override;

 private:
  struct Ending {
    Tokens tokens;
    Tensor logits;  // that chose the last of them
    std::uint64_t cache_bytes = 0;
  };

  const Ending& ending_on(const Values& inputs);
  Tensor logits_on_fixed_tokens(const Values& inputs);
  Tokens next_tokens_in_prompt(const Values& inputs);
  void put_part(Part part, Clock::duration duration);

  TokenChain chain_;
  std::vector<ArenaUse> arenas_loaded_;
  Tokens prompt_;
  Tokens tokens_;
  std::vector<Clock::duration> prompt_times_;  // by stage
  TensorView last_logits_;
  const Values* uncollected_ = nullptr;
  std::map<const Values*, Ending> endings_;
  SampleBuffer* samples_ = nullptr;
  std::size_t slot_ = 0;
};

}  // namespace ort_runner
