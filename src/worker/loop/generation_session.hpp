#pragma once

#include <map>

#include "worker/loop/token_chain.hpp"
#include "worker/sample_buffer.hpp"

namespace ort_runner {

// A model whose one inference is a whole generation: a prompt, and then greedy steps.
class GenerationSession final : public Session {
 public:
  GenerationSession(Engine& engine, Wiring wiring, std::vector<std::unique_ptr<Session>> sessions);

  // The next run writes the times of its tokens and stages there, as it goes.
  void put_parts_at(SampleBuffer& samples, std::size_t slot);

  void bind(const Values& inputs, Values& outputs) override;
  void run(const Values& inputs, Values& outputs) override;
  void collect(Values& outputs) override;
  std::optional<ArenaUse> arena_use() const override;
  std::string end_profile() override { return chain_.sessions().back()->end_profile(); }

  Words end_profiles();

  // These two are about the last run on that data set, and make one if there was none.
  GenerationCheck check(const Values& inputs);
  std::vector<NamedTensor> tokens_and_logits(const Values& inputs);

  // Those of the first few steps, on tokens that are the same for any model. Greedy ones would
  // make every later row differ once two models part.
  NamedTensor forced_logits(const Values& inputs);

 private:
  struct Ending {
    Tokens tokens;
    Tensor logits;  // that chose the last of them
    std::uint64_t cache_bytes = 0;
  };

  const Ending& ending_on(const Values& inputs);
  double state_error(const Values& inputs, const Tokens& tokens);
  std::vector<double> whole_pass(const Values& inputs, const Tokens& tokens);
  void put_part(Clock::duration duration, Clock::duration delay = {});

  Engine& engine_;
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
