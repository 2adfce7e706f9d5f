#include "analysis/optimize/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/layers/cure_results.hpp"

namespace ort_runner {
namespace {

constexpr double kDeviationsIn95 = 1.96;

// The distance foretells the share of changed answers as well as this many counted changes would.
constexpr double kWorthOfDistance = 3;

// The share of changed answers that are a net loss, before any label is seen. Most changes are near
// ties, which go either way.
constexpr double kUsualNetShare = 0.25;
constexpr double kLeastNetShare = 0.05;

// A budget of nothing still allows for the order in which floats are added.
constexpr double kLeastBudget = 1e-4;

struct Estimate {
  double mean = 0;
  double deviation = 0;
};

// A gamma prior from the distance, and the counted changes. It never excuses a change that was
// seen.
Estimate changed_share(const FileCandidate& one) {
  const Agreement& answers = one.answers;
  const double distance = std::max(one.distance.value_or(0), 1e-9);
  if (!answers.agreement) return {distance, distance};
  const double seen = 1 - *answers.agreement;
  if (!answers.answers_kept)
    return {seen, (*answers.agreement - answers.agreement_low.value_or(0)) / kDeviationsIn95};
  const double rows = answers.effective_answers.value_or(0);
  const double changes = kWorthOfDistance + (seen * rows);
  const double weight = (kWorthOfDistance / distance) + rows;
  return {std::max(seen, changes / weight), std::sqrt(changes) / weight};
}

// A score such as mAP also falls with answers that only move.
double change_of(const FileCandidate& one) {
  return std::max(changed_share(one).mean, one.distance.value_or(0));
}

// Of the drop over the change. The prior widens to cover a drop that is larger than usual.
Estimate net_share(const FileCandidate& one, const TaskScore& score) {
  const double change = change_of(one);
  const double seen = score.drop.value_or(0) / change;
  const double noise =
      (score.drop_high.value_or(1) - score.drop_low.value_or(-1)) / (2 * kDeviationsIn95) / change;
  const double prior = std::max(kUsualNetShare, seen - kUsualNetShare);
  const double trust = prior * prior / ((prior * prior) + (noise * noise));
  return {kUsualNetShare + (trust * (seen - kUsualNetShare)), prior * std::sqrt(1 - trust)};
}

Forecast forecast_drop(const FileCandidate& one, std::span<const FileCandidate> others) {
  if (!one.score) return {0, changed_share(one).mean + changed_share(one).deviation};
  const double change = change_of(one);
  const double seen = one.score->drop.value_or(0);
  const Estimate own = net_share(one, *one.score);
  double most = std::max(own.mean, seen / change) + own.deviation;
  // The net share grows with the change, and a large change shows it through less noise.
  for (const FileCandidate& other : others) {
    if (!other.score || change_of(other) <= change) continue;
    const Estimate theirs = net_share(other, *other.score);
    most = std::min(most, theirs.mean + theirs.deviation);
  }
  const double high = std::max(seen, change * std::max(most, kLeastNetShare));
  return {std::min(high, change * std::max(own.mean - own.deviation, kLeastNetShare)), high};
}

double amplitude_of(double decibels) { return std::pow(10, -decibels / 20); }

}  // namespace

Forecast forecast(const FileCandidate& one, std::span<const FileCandidate> others,
                  const AccuracyGates& budget) {
  constexpr double kInfinite = std::numeric_limits<double>::infinity();
  constexpr double kMarginOfError = 0.1;
  if (one.reason) return {kInfinite, kInfinite};
  Forecast worst;
  const auto add = [&](Forecast loss, double allowed) {
    worst = {std::max(worst.low, loss.low / allowed), std::max(worst.high, loss.high / allowed)};
  };
  if (budget.max_drop) add(forecast_drop(one, others), std::max(*budget.max_drop, kLeastBudget));
  if (budget.min_agreement) {
    const auto [mean, deviation] = changed_share(one);
    add({mean - deviation, mean + deviation}, std::max(1 - *budget.min_agreement, kLeastBudget));
  }
  if (budget.min_sqnr_db && one.sqnr_db) {
    const double error = amplitude_of(*one.sqnr_db);
    add({error * (1 - kMarginOfError), error * (1 + kMarginOfError)},
        amplitude_of(*budget.min_sqnr_db));
  }
  return worst;
}

bool is_exact(const FileCandidate& one) {
  return one.samples > 0 && !one.reason && one.answers.agreement.value_or(1) > 1 - 1e-3 &&
         (!one.sqnr_db || std::pow(amplitude_of(*one.sqnr_db), 2) < kNegligibleError);
}

}  // namespace ort_runner
