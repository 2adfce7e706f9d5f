#pragma once

#include "inputs/loop/links.hpp"
#include "rules/loop/step_uses.hpp"
#include "spec/wiring.hpp"

// The inputs of a decoder that change from step to step, told apart by their uses.
namespace ort_runner {

struct TokenInput {
  std::size_t input = 0;
  std::int64_t vocabulary = 0;
  Wire wire;
  std::optional<std::int64_t> fixed_length;
  std::int64_t batch = 1;
  bool is_guess = false;
};

// `free` has the inputs that nothing feeds yet. A batch axis is one that `states` share.
std::optional<TokenInput> find_tokens(const StageGraph& stage, const Indices& free,
                                      const std::vector<Link>& states);

// `activations` says, by value, what was computed from the tokens.
std::optional<std::size_t> find_logits(const StageGraph& stage, const std::vector<Link>& states,
                                       const std::vector<std::int32_t>& activations,
                                       std::int64_t vocabulary);

// What an input's wire depends on, beside its uses.
struct StepSetting {
  bool takes_one_token = false;
  bool has_growing_cache = false;
  bool has_sliding_cache = false;  // of a fixed size, with the newest token last
};

struct StepInput {
  Wire wire;
  StepUses uses;
  bool is_guess = false;
};

// The wire is kPlanned, without a source, if the loop has nothing to do with the input.
StepInput read_step_input(const StageGraph& stage, std::size_t input,
                          const std::vector<std::int32_t>& activations, const StepSetting& setting);

// What a wire that the loop makes itself holds in a call with these numbers of tokens.
InputSketch sketch_of(const Wire& wire, std::int64_t past, std::int64_t added);

}  // namespace ort_runner
