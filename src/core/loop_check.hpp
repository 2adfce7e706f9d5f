#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What a worker finds out about a loop once it has been timed.
namespace ort_runner {

// How far a step on the cache is from one pass over the same tokens, as shares of that pass's
// spread.
struct CacheDistances {
  double error = 0;           // of the logits
  double context_effect = 0;  // the same for a pass in which only the last token is the same
  double state_error = 0;     // the largest of any state
};

// Where a cache that is right at first stops agreeing with whole passes.
struct CacheParting {
  std::int64_t tokens = 0;       // the most at which the two agree
  bool agrees_again = false;     // after a prompt that is longer than that
  bool passes_part_too = false;  // a longer pass changes the logits of those tokens
};

// What became of a slot during a stream.
struct StateCourse {
  bool has_changed = false;
  std::int64_t longest_at = 0;  // the call, counted from 1, that first got it at its longest
};

struct GenerationCheck {
  std::vector<std::int64_t> tokens;
  std::uint64_t cache_bytes = 0;
  std::optional<std::string> why_not_checked;
  std::int64_t checked_tokens = 0;
  CacheDistances distances;
  std::optional<CacheParting> parting;
  std::vector<std::optional<std::uint64_t>> arena_peaks;  // by stage
  std::vector<StateCourse> states;                        // by slot; all that a stream has
};

}  // namespace ort_runner
