#pragma once

#include "result/explanation.hpp"

// The parts of a report about a model that is called in a loop, or that works on media.
namespace ort_runner {

enum class CacheCheck : std::uint8_t { kNotChecked, kPassed, kFailed };
inline constexpr std::array<std::string_view, 3> kCacheCheckNames{"not checked", "passed",
                                                                  "failed"};
constexpr const auto& names_of(CacheCheck) { return kCacheCheckNames; }

// clang-format off
struct DepthStep {
  FIELD(std::int64_t, depth, "The tokens in the cache before the step.");
  FIELD(double, p50_ms, "The median of that step over the generations.");
};

struct GenerationSample {
  FIELD(std::int64_t, round, "That of its process.");
  FIELD(double, first_token_ms, "Its time to the first token.");
  FIELD(double, decode_ms, "The time of all its other tokens.");
};

struct Generation {
  FIELD(std::int64_t, prompt_tokens, "The prompt's length: the encoder's where that takes tokens, else the decoder's.");
  FIELD(std::int64_t, new_tokens, "How many each generation made. It never stops early.");
  FIELD(std::optional<std::int64_t>, context_tokens, "The most tokens that the decoder takes; null if nothing says.");
  FIELD(std::optional<std::string>, context_source, "What says so.");
  FIELD(std::vector<std::int64_t>, tokens, "Those of the first process's last generation, each the largest logit's. Empty if the run ended before they were read.");
  FIELD(std::optional<std::string>, text, "Those tokens as text, up to the first end-of-text; null without a tokeniser.");
  FIELD(Reading<double>, first_token_ms, "From the start to the choice of the first token, with any encoder; the median over the generations.");
  FIELD(Reading<double>, first_token_low_ms, "The lower end of its 95% interval.");
  FIELD(Reading<double>, first_token_high_ms, "The upper end.");
  FIELD(Reading<double>, prefill_tokens_per_s, "prompt_tokens over that time, less an encoder that takes no tokens; the median.");
  FIELD(Reading<double>, prefill_tokens_per_s_low, "The lower end of its 95% interval.");
  FIELD(Reading<double>, prefill_tokens_per_s_high, "The upper end.");
  FIELD(Reading<double>, decode_tokens_per_s, "The tokens after the first over their wall-clock time, choosing them included; the median.");
  FIELD(Reading<double>, decode_tokens_per_s_low, "The lower end of its 95% interval.");
  FIELD(Reading<double>, decode_tokens_per_s_high, "The upper end.");
  FIELD(std::optional<double>, burst_tokens_per_s, "Decoding in the first tenth of a long run's first process, or in its first five seconds; null unless the run was long.");
  FIELD(std::optional<double>, sustained_tokens_per_s, "The same in its last quarter.");
  FIELD(Reading<double>, step_p50_ms, "The median time from one token to the next, over all depths and generations.");
  FIELD(Reading<double>, step_p99_ms, "Its 99th percentile. Below 100 steps it is the maximum.");
  FIELD(Reading<double>, loop_overhead, "The time outside the runtime over the time inside it.");
  FIELD(Reading<double>, loop_step_ms, "That time outside, for each token.");
  FIELD(Reading<std::uint64_t>, cache_bytes, "The size of all state tensors after the last step, a cross-attention cache included.");
  FIELD(Reading<std::uint64_t>, total_bytes, "Weights plus the working set's peak, which holds the cache. With several prompts, only the longest has it.");
  FIELD(std::string, cache_mode, "'growing': each step makes a longer one. 'shared': one buffer is written in place. 'fixed': each step makes one of the same size.");
  FIELD(CacheCheck, cache_check, "Whether the last checked step's logits are those of one pass over the same tokens: 'passed', 'failed' or 'not checked'.");
  FIELD(std::optional<std::int64_t>, cache_checked_tokens, "The tokens of that pass, the prompt included. It goes at most 256 past the prompt.");
  FIELD(std::optional<std::int64_t>, cache_parts_after_tokens, "The most tokens at which the two agree, where they do at first and then part. The check is passed if they agree again after a longer prompt.");
  FIELD(Reading<double>, cache_error, "Their distance, as a share of the logits' spread.");
  FIELD(Reading<double>, context_effect, "The same distance when all earlier tokens are changed: what a cache that is of no use would give.");
  FIELD(std::vector<DepthStep>, depths, "Each step after the first token.");
  FIELD(std::vector<GenerationSample>, samples, "Each measured generation.");
};

struct StageResult {
  FIELD(std::string, name, "Its file's, without the variant or the extension.");
  FIELD(std::string, path, "Its file.");
  FIELD(Reading<double>, load_ms, "Creating its session.");
  FIELD(Reading<double>, prompt_ms, "Its mean time in a generation before the first token.");
  FIELD(Reading<double>, steps_ms, "Its mean time after that.");
  FIELD(Reading<double>, time_share, "Both, as a share of the generation's time.");
  FIELD(Reading<std::uint64_t>, weights_bytes, "What loading it added and kept. With several stages, a mapped file counts in full.");
  FIELD(Reading<std::uint64_t>, arena_peak_bytes, "The most that its tensors held in its session's CPU arena at once.");
};

struct PartProfile {
  FIELD(std::string, part, "'prefill', or the name of a stage other than the decoder's steps.");
  FIELD(std::string, path, "The trace that has it.");
  FIELD_AS(ProfileResult, profile, "", "");
};

struct RealTime {
  FIELD(Reading<double>, factor, "The time that all measured calls took over the time of their media. Under 1 keeps up.");
  FIELD(Reading<double>, factor_low, "The lower end of its 95% interval.");
  FIELD(Reading<double>, factor_high, "The upper end.");
  FIELD(Reading<double>, media_ms, "The media that a call or a generation covers; the mean, where they differ.");
  FIELD(std::optional<std::string>, source, "Where that comes from.");
  FIELD(Reading<double>, p99_factor, "The 99th percentile of single calls' factors: the tail against the deadline.");
  FIELD(Reading<double>, max_factor, "The largest of them.");
  FIELD(Reading<std::uint64_t>, late_calls, "The calls that took longer than their media.");
};

struct GenerationRatio {
  FIELD(std::int64_t, prompt_tokens, "Which of the case's generations.");
  FIELD(std::size_t, tokens_compared, "How many new tokens both have; 0 if their prompts differ.");
  FIELD(std::optional<std::size_t>, tokens_part_at, "The first of those that differs, counted from 0; null if none does.");
  FIELD(std::optional<double>, first_token, "Its time to the first token over the baseline's.");
  FIELD(std::optional<double>, first_token_low, "The lower end of the 95% interval, which holds for all of these ratios together.");
  FIELD(std::optional<double>, first_token_high, "The upper end.");
  FIELD(std::optional<double>, decode, "Its time for a decoded token over the baseline's.");
  FIELD(std::optional<double>, decode_low, "The lower end.");
  FIELD(std::optional<double>, decode_high, "The upper end.");
};
// clang-format on

}  // namespace ort_runner
