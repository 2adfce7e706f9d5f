#include "analysis/comparing/moved_cores.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/comparing/run_facts.hpp"

namespace ort_runner {
namespace {

// How many times further apart the CPUs were in `run`, where that shows another chip; else 1.
double further_apart(const Run& run, const Run& other) {
  // Between the cores of one chip, the distance varies by less.
  constexpr double kAnotherChip = 2;
  // As many processes as a ratio leaves out at each end.
  constexpr double kTrimmed = 0.2;
  const Times& own = run.conditions.core_distance.round_trips_ms;
  const Times& others = other.conditions.core_distance.round_trips_ms;
  if (own.empty() || others.empty()) return 1;
  double factor = 1;
  for (const double share : {kTrimmed, 0.5, 1 - kTrimmed})
    factor = std::max(factor, quantile(own, share) / quantile(others, share));
  return factor > kAnotherChip ? factor : 1;
}

const Times& one_thread_times(const Run& run) {
  return run.conditions.core_distance.one_thread_p50s_ms;
}

Ratio one_thread_ratio(const Run& baseline, const Run& rival, double alpha) {
  const auto logs_in = [](const Run& run) {
    std::vector<double> logs = one_thread_times(run);
    for (double& ms : logs) ms = std::log(ms);
    return logs;
  };
  Ratio ratio = unpaired_ratio(logs_in(baseline), logs_in(rival), alpha);
  const auto gain_of = [](const Run& run) {
    return median(one_thread_times(run)) / run.latency.p50_ms.value();
  };
  // One thread does not show whether the work is still shared as the baseline's was, or whether
  // added work is shared at all.
  double& high = ratio.interval.value().high;
  high = std::max({high, high * gain_of(baseline), 1 + ((high - 1) * gain_of(rival))});
  return ratio;
}

}  // namespace

bool have_cores_moved(const Run& baseline, const Run& rival) {
  return further_apart(baseline, rival) > 1 || further_apart(rival, baseline) > 1;
}

bool does_one_thread_tell(const Run& baseline, const Run& rival) {
  const auto is_of_model = [](const OtherChange& change) {
    return change.area == Area::kModel || change.name == "model";
  };
  return one_thread_times(baseline).size() >= kFewestForSpread &&
         one_thread_times(rival).size() >= kFewestForSpread &&
         std::ranges::all_of(changes_between(facts_of(baseline, Wording::kComparison),
                                             facts_of(rival, Wording::kComparison)),
                             is_of_model);
}

Ratio allowing_for_moved_cores(Ratio ratio, const Run& baseline, const Run& rival, double alpha) {
  if (!ratio.interval) return ratio;
  Interval& bounds = *ratio.interval;
  bounds = {bounds.low / further_apart(rival, baseline),
            bounds.high * further_apart(baseline, rival)};
  if (!does_one_thread_tell(baseline, rival)) return ratio;
  const Ratio alone = one_thread_ratio(baseline, rival, alpha);
  const auto bounded = [&](double value) { return std::clamp(value, bounds.low, bounds.high); };
  return {bounded(alone.value),
          Interval{bounded(alone.interval.value().low), bounded(alone.interval.value().high)}};
}

}  // namespace ort_runner
