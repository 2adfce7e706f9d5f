#pragma once

#include "inputs/samples/sample_set.hpp"
#include "spec/wiring.hpp"

namespace ort_runner {

// A language model as an accuracy check calls it: on a sample's tokens, with an empty cache. A
// decoder after an encoder needs none, and then writes its own: see `wiring.free_run.transcribes`.
struct TokenModel {
  Wiring wiring;
  std::vector<ValueInfo> inputs;  // what a sample must hold; the tokens come first
  Words padding_masks;            // the arrays that may say which of the tokens are padding
  std::int64_t vocabulary = 0;
  bool follows_encoder = false;
  std::optional<InputPlan> generated;      // for a case without data
  std::optional<std::string> transcripts;  // from --labels
  std::vector<Warning> warnings;

  // Without a cache, nothing in the graph says that a token's logits ignore the later tokens.
  bool has_cache() const { return !wiring.slots.empty(); }
};

// Empty unless the model takes tokens and scores them. Throws if it has a cache or several stages,
// and cannot be wired.
std::optional<TokenModel> token_model_of(const ModelSet& models, const Case& measured,
                                         std::uint64_t available_bytes);

// Each sample has its tokens first, without their padding. Each token's label is the next token.
// Reads them all once, and throws if one does not suit the model.
std::unique_ptr<SampleSet> open_token_samples(const Words& paths, const TokenModel& model,
                                              const InputSettings& settings,
                                              std::vector<Warning>& warnings);

}  // namespace ort_runner
