#include "analysis/layers/cure_results.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/gates/gates.hpp"
#include "analysis/statistics/quantiles.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kTrialSamples = 20;
constexpr std::size_t kTrialSamplesIfSlow = 8;
constexpr double kSlowSampleMs = 250;
constexpr std::size_t kWorstTrialSamples = 2;

double error_of_worst_output(const AccuracyCase& one) {
  const OutputAccuracy* output = noisiest_output(one);
  if (output == nullptr || output->is_identical == true) return 0;
  if (output->problem || !output->sqnr_db) return std::numeric_limits<double>::infinity();
  return std::pow(10, -*output->sqnr_db / 10);
}

std::optional<double> recovered_share(const AccuracyCase& candidate, const AccuracyCase& cured) {
  const double share = 1 - (error_of_worst_output(cured) / error_of_worst_output(candidate));
  return std::isfinite(share) ? std::optional(share) : std::nullopt;
}

}  // namespace

bool is_all_but_exact(const AccuracyCase& one) {
  return error_of_worst_output(one) < kNegligibleError && !(one.score && one.score->drop_low > 0);
}

bool meets_gates(const Accuracy& accuracy, const AccuracyCase& one) {
  const auto& limit = accuracy.limits.max_drop;
  if (limit && one.score && one.score->drop > *limit + 1e-12) return false;
  return std::ranges::none_of(accuracy_gates(accuracy, one), [](const Gate& gate) {
    return gate.outcome == GateOutcome::kFailed;
  });
}

bool recovers_most(const AccuracyCase& candidate, const AccuracyCase& cured) {
  const bool is_error_gone = recovered_share(candidate, cured) >= 1 - kLeftOfLoss;
  if (!candidate.score || candidate.score->drop_low <= 0 || !cured.score) return is_error_gone;
  return cured.score->drop.value() <=
         candidate.score->drop.value() * (is_error_gone ? 0.5 : kLeftOfLoss);
}

std::optional<double> paired_time_ratio(std::span<const double> ms,
                                        std::span<const double> base_ms) {
  std::vector<double> ratios;
  for (std::size_t i = 0; i < std::min(ms.size(), base_ms.size()); ++i) {
    if (base_ms[i] > 0) ratios.push_back(ms[i] / base_ms[i]);
  }
  return ratios.empty() ? std::nullopt : std::optional(median(ratios));
}

Cure expected_of(const AccuracyCase& candidate, const Accuracy& cured,
                 const std::vector<double>& time_ratios) {
  const AccuracyCase& one = cured.cases.back();
  Cure cure{.is_estimate = true,
            .recovered = recovered_share(candidate, one),
            .time_ratio_tries = time_ratios};
  if (!time_ratios.empty()) cure.time_ratio = std::sqrt(time_ratios.front() * time_ratios.back());
  if (const OutputAccuracy* output = noisiest_output(one)) cure.sqnr_db = output->sqnr_db;
  cure.top_1_agreement = one.answers.agreement;
  if (one.score) {
    cure.score = one.score->value;
    cure.drop = one.score->drop;
  }
  if (cure.time_ratio && candidate.sample_ms)
    cure.sample_ms = *cure.time_ratio * *candidate.sample_ms;
  return cure;
}

std::vector<std::size_t> samples_for_trials(const Accuracy& accuracy, const AccuracyCase& one) {
  const bool is_slow = accuracy.cases.front().sample_ms > kSlowSampleMs;
  const std::uint64_t count = is_slow ? kTrialSamplesIfSlow : kTrialSamples;
  std::set<std::size_t> samples;
  for (std::uint64_t i = 0; i < count; ++i)
    samples.insert(static_cast<std::size_t>(((2 * i) + 1) * accuracy.samples / (2 * count)));
  for (std::size_t i = 0; i < std::min(kWorstTrialSamples, one.worst_samples.size()); ++i)
    samples.insert(one.worst_samples[i].sample);
  return {samples.begin(), samples.end()};
}

std::vector<std::size_t> chunks_for_trials(const Accuracy& accuracy, const AccuracyCase& one,
                                           std::span<const std::size_t> recordings) {
  constexpr double kMostTrialMs = 500;
  constexpr std::size_t kFewestChunks = 32;
  constexpr std::size_t kMostChunks = 512;
  const WorstSample worst = one.worst_samples.empty() ? WorstSample() : one.worst_samples.front();
  const auto next = std::ranges::upper_bound(recordings, worst.sample);
  const std::size_t first = *std::prev(next);
  const double in_time =
      kMostTrialMs / std::max(accuracy.cases.front().sample_ms.value_or(0), 1e-3);
  std::size_t count = worst.sample + 1 - first;
  // An error has usually shown long before its worst chunk, but a NaN has not.
  if (!worst.problem) count = std::min({count, kMostChunks, static_cast<std::size_t>(in_time)});
  const std::size_t end = next == recordings.end() ? accuracy.samples : *next;
  std::vector<std::size_t> chunks(std::min(std::max(count, kFewestChunks), end - first));
  std::iota(chunks.begin(), chunks.end(), first);
  return chunks;
}

}  // namespace ort_runner
