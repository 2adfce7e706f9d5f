#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What a worker finds out about a loop once it has been timed.
namespace ort_runner {

// What a generation on one data set gave, and how its last step compares with a whole pass. Both
// distances are shares of the spread of that pass's logits.
struct GenerationCheck {
  std::vector<std::int64_t> tokens;
  std::uint64_t cache_bytes = 0;
  std::optional<std::string> why_not_checked;
  double error = 0;
  double context_effect = 0;  // of a pass in which only the last token is the same
  double state_error = 0;     // the largest distance of a state after one step from a whole pass's
  std::vector<std::optional<std::uint64_t>> arena_peaks;  // by stage
};

}  // namespace ort_runner
