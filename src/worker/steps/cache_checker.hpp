#pragma once

#include "core/loop_check.hpp"
#include "worker/steps/token_chain.hpp"

namespace ort_runner {

// Holds steps on the cache against single passes over the same tokens.
class CacheChecker {
 public:
  // `fed` has a generation's prompt, and then each token that it fed back.
  CacheChecker(TokenChain& chain, const Values& inputs, Tokens fed, std::int64_t prompt)
      : chain_(chain), inputs_(inputs), fed_(std::move(fed)), prompt_(prompt) {}

  // `last_logits` are that generation's.
  void check(const Tensor& last_logits, GenerationCheck& result);

 private:
  using Logits = std::vector<double>;

  std::span<const std::int64_t> first(std::int64_t count) const;
  Logits stepped(std::int64_t prompt, std::int64_t length);
  Logits whole_pass(std::span<const std::int64_t> tokens);
  double state_error(std::int64_t length);
  CacheDistances distances_at(std::int64_t length, const Logits& cached);
  bool agrees(std::int64_t prompt, std::int64_t length);
  bool agrees_after(std::int64_t prompt, std::int64_t length);
  Logits earlier_logits(std::int64_t count, std::int64_t length);
  bool passes_part(std::int64_t right, std::int64_t length, double context_effect);
  std::optional<std::int64_t> short_length_that_agrees(std::int64_t length);
  std::optional<CacheParting> find_parting(std::int64_t length, double context_effect);

  TokenChain& chain_;
  const Values& inputs_;
  Tokens fed_;
  std::int64_t prompt_;
};

}  // namespace ort_runner
