#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The text that a model makes when it runs free: each token is its own choice.
namespace ort_runner {

using Tokens = std::vector<std::int64_t>;
using TextOfTokens = std::function<std::string(const Tokens&)>;

// From generation_config.json and its like.
struct TextRules {
  // The prompt of a decoder after an encoder. Where a place has several tokens, as for Whisper's
  // language, the model chooses among them.
  std::vector<Tokens> opening;
  Tokens ends;
  Tokens suppressed;
  Tokens suppressed_at_first;
};

struct FreeRun {
  TextRules rules;
  std::int64_t most_tokens = 0;         // new ones; 0 where the model is not to run free
  std::optional<std::int64_t> context;  // which they share with the prompt
  bool transcribes = false;             // the text is the answer to the encoder's input
};

// What a step gives beside the logits. One changed token changes all that follow, so only a task
// can judge these.
inline constexpr const char* kMadeTokens = "made_tokens";  // with the end-of-text, if it came
inline constexpr const char* kMadeLeads = "made_leads";    // of a transcript's tokens, in logits
inline constexpr const char* kMadeNextTokens = "made_next_tokens";  // after each of a prompt's

inline bool is_made_output(std::string_view name) {
  return name == kMadeTokens || name == kMadeLeads || name == kMadeNextTokens;
}

}  // namespace ort_runner
