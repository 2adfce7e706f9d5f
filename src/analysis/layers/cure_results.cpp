#include "analysis/layers/cure_results.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/gates/accuracy_gates.hpp"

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
  const bool has_clear_drop = candidate.score && candidate.score->drop_low > 0 && cured.score;
  return recovered_share(candidate, cured) > 0.5 &&
         (!has_clear_drop || cured.score->drop < candidate.score->drop.value() / 2);
}

Cure expected_of(const AccuracyCase& candidate, const Accuracy& cured) {
  const AccuracyCase& one = cured.cases.back();
  Cure cure{.is_estimate = true,
            .recovered = recovered_share(candidate, one),
            .sample_ms = one.sample_ms};
  if (const OutputAccuracy* output = noisiest_output(one)) cure.sqnr_db = output->sqnr_db;
  if (const OutputAccuracy* output = answering_output(one, cured.data))
    cure.top_1_agreement = output->top_1_agreement;
  if (one.score) {
    cure.score = one.score->value;
    cure.drop = one.score->drop;
  }
  if (one.sample_ms && candidate.sample_ms > 0)
    cure.time_ratio = *one.sample_ms / *candidate.sample_ms;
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

}  // namespace ort_runner
