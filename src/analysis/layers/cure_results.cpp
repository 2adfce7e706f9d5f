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

// A trial takes as many samples as the reference runs in this time, within these limits.
constexpr double kTrialMs = 100;
constexpr double kFewestTrialSamples = 5;
constexpr double kMostTrialSamples = 20;
constexpr std::size_t kWorstTrialSamples = 2;

// Above this agreement there is nothing to cure.
constexpr double kAllButEveryAnswer = 0.99;

double error_of_worst_output(const AccuracyCase& one) {
  const OutputAccuracy* output = noisiest_output(one);
  if (output == nullptr || output->is_identical == true) return 0;
  if (output->problem || !output->least_sqnr_db()) return std::numeric_limits<double>::infinity();
  return std::pow(10, -*output->least_sqnr_db() / 10);
}

double share_of_answers_lost(const AccuracyCase& one) {
  return 1 - one.answers.agreement.value_or(0);
}

// So many that what may be left of them is a whole answer.
bool loses_answers_clearly(const AccuracyCase& one) {
  const auto answers = static_cast<double>(one.answers.answers.value_or(0));
  return one.answers.agreement &&
         std::round(share_of_answers_lost(one) * answers) * kLeftOfLoss >= 1;
}

std::optional<double> recovered_share(const AccuracyCase& candidate, const AccuracyCase& cured) {
  const auto loss_of =
      loses_answers_clearly(candidate) ? share_of_answers_lost : error_of_worst_output;
  const double share = 1 - (loss_of(cured) / loss_of(candidate));
  return std::isfinite(share) ? std::optional(share) : std::nullopt;
}

}  // namespace

bool is_all_but_exact(const AccuracyCase& one) {
  if ((one.score && one.score->drop_low > 0) || !one.answers.lost_classes.empty()) return false;
  return one.answers.agreement_low >= kAllButEveryAnswer ||
         error_of_worst_output(one) < kNegligibleError;
}

bool meets_gates(const Accuracy& accuracy, const AccuracyCase& one) {
  const auto& limit = accuracy.limits.max_drop;
  if (limit && one.score && one.score->drop > *limit + 1e-12) return false;
  return std::ranges::none_of(accuracy_gates(accuracy, one), [](const Gate& gate) {
    return gate.outcome == GateOutcome::kFailed;
  });
}

bool recovers_most(const AccuracyCase& candidate, const AccuracyCase& cured,
                   double left_in_trials) {
  const double error_left = candidate.answers.task
                                ? left_in_trials
                                : error_of_worst_output(cured) / error_of_worst_output(candidate);
  const bool is_error_gone = error_left <= kLeftOfLoss;
  const double may_be_left = is_error_gone ? 0.5 : kLeftOfLoss;
  if (!cured.answers.lost_classes.empty() || recovered_share(candidate, cured).value_or(1) <= 0)
    return false;
  if (candidate.score && candidate.score->drop_low > 0 && cured.score)
    return cured.score->drop.value() <= candidate.score->drop.value() * may_be_left;
  if (!loses_answers_clearly(candidate)) return is_error_gone;
  return share_of_answers_lost(cured) <= share_of_answers_lost(candidate) * may_be_left;
}

std::optional<double> paired_time_ratio(std::span<const double> ms,
                                        std::span<const double> base_ms) {
  std::vector<double> ratios;
  for (std::size_t i = 0; i < std::min(ms.size(), base_ms.size()); ++i) {
    if (base_ms[i] > 0) ratios.push_back(ms[i] / base_ms[i]);
  }
  return ratios.empty() ? std::nullopt : std::optional(median(ratios));
}

Cure expected_of(const AccuracyCase& candidate, const AccuracyCase& cured,
                 const std::vector<double>& time_ratios) {
  Cure cure{.is_estimate = true,
            .recovered = recovered_share(candidate, cured),
            .time_ratio_tries = time_ratios};
  if (!time_ratios.empty()) cure.time_ratio = std::sqrt(time_ratios.front() * time_ratios.back());
  if (const OutputAccuracy* output = noisiest_output(cured)) cure.sqnr_db = output->least_sqnr_db();
  if (cured.answers.agreement) cure.answers = cured.answers;
  if (cured.answers.task == TaskKind::kClasses) cure.top_1_agreement = cured.answers.agreement;
  if (cured.score) {
    cure.score = cured.score->value;
    cure.drop = cured.score->drop;
  }
  if (cure.time_ratio && candidate.sample_ms)
    cure.sample_ms = *cure.time_ratio * *candidate.sample_ms;
  return cure;
}

std::vector<std::size_t> samples_for_trials(const Accuracy& accuracy, const AccuracyCase& one) {
  const double in_time = kTrialMs / std::max(accuracy.cases.front().sample_ms.value_or(0), 1e-3);
  const auto count =
      static_cast<std::uint64_t>(std::clamp(in_time, kFewestTrialSamples, kMostTrialSamples));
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
