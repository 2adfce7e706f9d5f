#include "analysis/layers/cure.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/layers/cure_results.hpp"

namespace ort_runner {
namespace {

using UnitList = std::vector<std::size_t>;

// While the error is above 30 dB, one more step is worth taking if it halves the power.
constexpr double kNoticeableError = 1e-3;

// Of the units that are still converted, so many of the most harmful are tried at each step.
constexpr std::size_t kTriedEachStep = 2;

// Gains are ratios, which need a finite error that is not zero.
double bounded_error(double error) { return std::clamp(error, 1e-12, 1e3); }

UnitList joined_units(UnitList list, const UnitList& more) {
  for (const std::size_t unit : more) {
    if (std::ranges::find(list, unit) == list.end()) list.push_back(unit);
  }
  return list;
}

// Ever longer lists, each made when it is first asked for. The first is empty.
class CureSteps {
 public:
  CureSteps(const Conversion& conversion, const std::vector<Harm>& harms, SpliceTrials& trials)
      : conversion_(conversion), harms_(harms), ranking_(worst_first(harms)), trials_(trials) {}

  // The step nearest to this one that there is.
  std::size_t reach(std::size_t step, bool may_be_long) {
    while (lists_.size() <= step && (add_greedy_step() || (may_be_long && add_next_in_rank()))) {
    }
    return std::min(step, lists_.size() - 1);
  }

  const UnitList& list(std::size_t step) const { return lists_[step]; }
  Converted model(std::size_t step) const { return all_but(lists_[step], harms_.size()); }
  double error(std::size_t step) { return error_of(lists_[step]); }
  bool is_short(std::size_t step) const { return step < short_steps_; }

 private:
  double error_of(const UnitList& list) {
    return bounded_error(trials_.error_of(all_but(list, harms_.size())));
  }

  UnitList still_converted(std::size_t most) const {
    UnitList units = ranking_;
    std::erase_if(units, [&](std::size_t unit) { return std::ranges::count(lists_.back(), unit); });
    units.resize(std::min(units.size(), most));
    return units;
  }

  // A tensor stays rounded, or stays float16, until the units on both its sides are in float.
  std::vector<UnitList> moves() const {
    std::vector<UnitList> found;
    for (const std::size_t unit : still_converted(kTriedEachStep)) {
      const ConvertedUnit& one = conversion_.units[unit];
      found.push_back({unit});
      if (one.is_static || one.is_only_float16) found.push_back(joined_units({unit}, one.after));
      if (one.is_static && found.size() == 2) found.push_back(joined_units({unit}, one.before));
    }
    for (const std::size_t unit : ranking_) {
      const UnitList& after = conversion_.units[unit].after;
      if ((conversion_.units[unit].is_static || conversion_.units[unit].is_only_float16) &&
          std::ranges::count(lists_.back(), unit) > 0 &&
          joined_units(lists_.back(), after) != lists_.back()) {
        found.push_back(after);
        break;
      }
    }
    UnitList& wreckers = found.emplace_back(ranking_);
    std::erase_if(wreckers, [&](std::size_t unit) { return !harms_[unit].wrecks; });
    return found;
  }

  bool add_greedy_step() {
    const UnitList last = lists_.back();
    const std::size_t limit = short_list_limit(harms_.size());
    if (last.size() >= limit || short_steps_ < lists_.size()) return false;
    const auto gain = [&](const UnitList& list) {
      return std::log(error_of(last) / error_of(list)) /
             static_cast<double>(list.size() - last.size());
    };
    UnitList best;
    for (const UnitList& move : moves()) {
      const UnitList list = joined_units(last, move);
      // What one culprit takes is never too long.
      if (list == last || (list.size() > limit && !last.empty())) continue;
      if (list.size() == harms_.size() && move.size() > 1 && !harms_[move.front()].wrecks) continue;
      if (best.empty() || gain(list) > gain(best)) best = list;
    }
    if (best.empty()) return false;
    // The first unit of a move may be enough.
    const UnitList part = joined_units(last, {best[last.size()]});
    if (part != best && gain(part) > 0) lists_.push_back(part);
    lists_.push_back(best);
    short_steps_ = lists_.size();
    return true;
  }

  bool add_next_in_rank() {
    if (lists_.back().size() + 1 >= harms_.size()) return false;
    lists_.push_back(joined_units(lists_.back(), still_converted(1)));
    return true;
  }

  const Conversion& conversion_;
  const std::vector<Harm>& harms_;
  UnitList ranking_;
  SpliceTrials& trials_;
  std::vector<UnitList> lists_{{}};
  std::size_t short_steps_ = 1;
};

// The first step that takes most of the error away; 0 if no short list does.
std::size_t first_promising_step(CureSteps& steps) {
  const double most_left = std::min(steps.error(0), 1.0) * kLeftOfLoss;
  std::size_t step = 1;
  for (; steps.reach(step, false) == step; ++step) {
    if (steps.error(step) > most_left) continue;
    while (steps.error(step) > kNoticeableError && steps.reach(step + 1, false) > step &&
           steps.error(step + 1) < steps.error(step) / 2) {
      ++step;
    }
    return step;
  }
  return 0;
}

}  // namespace

FoundCure find_cure(const Conversion& conversion, const std::vector<Harm>& harms,
                    SpliceTrials& trials, const CureGoal& goal) {
  CureSteps steps(conversion, harms, trials);
  const std::size_t first = goal.is_gate ? 1 : first_promising_step(steps);
  // Strides double until the goal is met, and the last one is then halved.
  for (std::size_t failed = first - 1, stride = 1; first > 0; stride *= 2) {
    std::size_t met = steps.reach(failed + stride, goal.is_gate);
    if (met == failed) break;
    if (!goal.is_met(steps.model(met))) {
      failed = met;
      continue;
    }
    while (met - failed > 1) {
      const std::size_t middle = std::midpoint(failed, met);
      (goal.is_met(steps.model(middle)) ? met : failed) = middle;
    }
    return {steps.list(met), true, steps.is_short(met)};
  }
  std::size_t best = 0;
  for (std::size_t step = 1; steps.reach(step, false) == step && steps.is_short(step); ++step) {
    if (steps.error(step) < steps.error(best)) best = step;
  }
  // The few samples of the trials hold the worst ones, and can understate what a list does.
  return {steps.list(best), best > 0 && goal.is_met(steps.model(best)), true};
}

std::size_t short_list_limit(std::size_t units) {
  return std::clamp<std::size_t>(units / 4, std::min<std::size_t>((units + 1) / 2, 4), 12);
}

Converted all_but(const std::vector<std::size_t>& restored, std::size_t units) {
  Converted converted(units, true);
  for (const std::size_t unit : restored) converted[unit] = false;
  return converted;
}

}  // namespace ort_runner
