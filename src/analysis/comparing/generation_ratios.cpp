#include <cmath>

#include "analysis/comparing/comparison.hpp"
#include "analysis/comparing/score.hpp"
#include "analysis/statistics/ratio.hpp"

namespace ort_runner {
namespace {

Scores part_scores(const Generation& generation, double GenerationSample::* part, double tokens) {
  std::map<std::int64_t, Times> by_round;
  for (const GenerationSample& sample : generation.samples) {
    if (sample.*part > 0) by_round[sample.round].push_back(sample.*part / tokens);
  }
  Scores scores;
  for (const auto& [round, times] : by_round) scores[round].log_of_all = std::log(median(times));
  return scores;
}

std::optional<Ratio> ratio_of_part(const Scores& baseline, const Scores& rival, Rounds rounds,
                                   double alpha) {
  if (baseline.empty() || rival.empty()) return std::nullopt;
  if (rounds == Rounds::kSeparate) return unpaired_ratio(logs_of(baseline), logs_of(rival), alpha);
  const std::vector<double> logs = paired_logs(baseline, rival);
  return logs.empty() ? std::nullopt : std::optional(paired_ratio(logs, alpha));
}

void set_part(const std::optional<Ratio>& ratio, std::optional<double>& value,
              std::optional<double>& low, std::optional<double>& high) {
  if (!ratio) return;
  value = ratio->value;
  set_ends(ratio->interval, low, high);
}

Words hashes_of_set(const Run& run, std::size_t set) {
  if (set < run.input_plan.sets.size()) return {run.input_plan.sets[set].content_hash.value_or("")};
  Words hashes;
  for (const InputResult& input : run.inputs) hashes.push_back(input.content_hash.value_or(""));
  std::ranges::sort(hashes);
  return hashes;
}

// Saved runs may have other lists of prompts. With one prompt each, those are what is compared.
std::optional<std::size_t> row_in(const Run& baseline, const Run& rival, std::size_t row) {
  const auto& all = baseline.generations;
  const std::int64_t prompt = rival.generations[row].prompt_tokens;
  if (row < all.size() && all[row].prompt_tokens == prompt) return row;
  const auto found = std::ranges::find(all, prompt, &Generation::prompt_tokens);
  if (found != all.end()) return static_cast<std::size_t>(found - all.begin());
  return all.size() == 1 && rival.generations.size() == 1 ? std::optional(row) : std::nullopt;
}

}  // namespace

void add_generation_ratios(Cases& cases, Rounds rounds) {
  const Run& baseline = cases.front().run;
  for (ComparedCase& rival : std::span(cases).subspan(1)) {
    if (cases.front().has_failed() || rival.has_failed()) continue;
    const std::size_t rows = baseline.generations.empty() ? 0 : rival.run.generations.size();
    for (std::size_t row = 0; row < rows; ++row) {
      const Generation& after = rival.run.generations[row];
      GenerationRatio& ratio =
          rival.generation_ratios.emplace_back(GenerationRatio{after.prompt_tokens});
      const std::optional<std::size_t> earlier = row_in(baseline, rival.run, row);
      if (!earlier) continue;
      const Generation& before = baseline.generations[*earlier];
      const auto ratio_of = [&](double GenerationSample::* part, std::int64_t tokens_before,
                                std::int64_t tokens_after) {
        auto found = ratio_of_part(part_scores(before, part, static_cast<double>(tokens_before)),
                                   part_scores(after, part, static_cast<double>(tokens_after)),
                                   rounds, final_alpha(2 * rows * (cases.size() - 1)));
        // These are wall times, which load would have stretched in one run and not in the other.
        if (found && rounds == Rounds::kSeparate && rival.is_of_cpu_time.has_value())
          found->interval.reset();
        return found;
      };
      set_part(ratio_of(&GenerationSample::first_token_ms, 1, 1), ratio.first_token,
               ratio.first_token_low, ratio.first_token_high);
      set_part(ratio_of(&GenerationSample::decode_ms, before.new_tokens - 1, after.new_tokens - 1),
               ratio.decode, ratio.decode_low, ratio.decode_high);
      if (hashes_of_set(baseline, *earlier) != hashes_of_set(rival.run, row)) continue;
      ratio.tokens_compared = std::min(before.tokens.size(), after.tokens.size());
      const auto same = static_cast<std::size_t>(
          std::ranges::mismatch(before.tokens, after.tokens).in1 - before.tokens.begin());
      if (same < ratio.tokens_compared) ratio.tokens_part_at = same;
    }
  }
}

}  // namespace ort_runner
