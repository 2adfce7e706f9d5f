#pragma once

#include "core/signature.hpp"
#include "core/text.hpp"
#include "spec/made_text.hpp"

// From a model's tokens to text. Nothing here goes the other way.
namespace ort_runner {

struct Detokeniser {
  Words pieces;                       // each token's bytes; none for a special token
  bool drops_first_space = false;     // which every word has
  bool is_of_characters = false;      // as a CTC model's vocab.json is
  std::optional<std::int64_t> blank;  // the padding token

  // Bytes that are not UTF-8, and tokens below 0, become U+FFFD.
  std::string operator()(const Tokens& tokens) const;
};

// From the tokenizer.json or vocab.json in `folder` if that is given, or else beside the model.
// None if there is no such file, or it is damaged.
std::optional<Detokeniser> read_detokeniser(const ModelInfo& model,
                                            const std::optional<std::string>& folder);

}  // namespace ort_runner
