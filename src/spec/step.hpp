#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ort_runner {

// What one sample times. Each kind has a class in worker/steps/.
enum class StepKind : std::uint8_t {
  kCall,        // one call of one model
  kStream,      // one call, on the state that the last one left
  kGeneration,  // a prompt, and then greedy tokens
  kScoring,     // the logits after each token of a prompt
};

// What sets a kind of step apart. Code outside worker/steps/ asks these, and never the kind.
struct StepTraits {
  std::string_view noun = "inference";  // for one sample
  bool is_wired = false;        // a Wiring makes the calls' inputs from those of the data set
  bool carries_state = false;   // the data sets are chunks, and every call moves the state on
  bool changes_shapes = false;  // from one call to the next, within a sample
  bool times_tokens = false;    // and has figures for each prompt, rather than pooled ones
};

inline const StepTraits& traits_of(StepKind kind) {
  static constexpr auto kTraits = std::to_array<StepTraits>({
      {},
      {.is_wired = true, .carries_state = true},
      {.noun = "generation", .is_wired = true, .changes_shapes = true, .times_tokens = true},
      {.is_wired = true, .changes_shapes = true},
  });
  return kTraits.at(static_cast<std::size_t>(kind));
}

}  // namespace ort_runner
