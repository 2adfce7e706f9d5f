#include "analysis/history/steps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>

#include "analysis/statistics/quantiles.hpp"

namespace ort_runner {
namespace {

using RunFigures = std::span<const double>;

// Short windows find a change that was soon undone, and long ones a small one.
constexpr std::array<std::size_t, 6> kWindows{kFewestAtALevel, 4, 6, 10, 18, 30};
constexpr std::size_t kWidestWindow = kWindows.back();
constexpr double kStepAlpha = 5e-4;
constexpr double kCleanGap = 2;

struct Level {
  double centre = 0;
  double spread = 0;  // a standard deviation, if the noise is normal
};

// From the tightest half, which even a third of outliers on one side does not move.
Level level_of(RunFigures values) {
  Times sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const std::size_t half = sorted.size() / 2;
  std::size_t start = 0;
  const auto width = [&](std::size_t from) { return sorted[from + half] - sorted[from]; };
  for (std::size_t from = 1; from + half < sorted.size(); ++from) {
    if (width(from) < width(start)) start = from;
  }
  const auto first = std::ranges::lower_bound(sorted, sorted[start] - width(start));
  const auto end = std::ranges::upper_bound(sorted, sorted[start + half] + width(start));
  return {first[(end - first - 1) / 2], width(start) / 1.35};
}

double ways_to_choose(std::size_t count, std::size_t chosen) {
  double ways = chosen <= count ? 1 : 0;
  for (std::size_t i = 0; i < std::min(chosen, count); ++i)
    ways *= static_cast<double>(count - i) / static_cast<double>(i + 1);
  return ways;
}

// Fisher's exact test: how often a shuffle would put as many of the values above the bar on one
// side.
double chance_of_split(RunFigures lower, RunFigures higher, double bar) {
  const auto count_above = [&](RunFigures values) {
    return static_cast<std::size_t>(
        std::ranges::count_if(values, [&](double value) { return value > bar; }));
  };
  const std::size_t above = count_above(lower) + count_above(higher);
  double ways = 0;
  for (std::size_t own = count_above(higher); own <= std::min(above, higher.size()); ++own)
    ways += ways_to_choose(higher.size(), own) * ways_to_choose(lower.size(), above - own);
  return ways / ways_to_choose(lower.size() + higher.size(), above);
}

// Whether a straight line fits clearly better than the two levels do.
bool is_drift(RunFigures left, RunFigures right) {
  constexpr double kClearlyBetter = 0.75;
  const RunFigures all(left.begin(), right.end());
  const double middle = static_cast<double>(all.size() - 1) / 2;
  const double mean =
      std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size());
  double products = 0;
  double squares = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double offset = static_cast<double>(i) - middle;
    products += offset * all[i];
    squares += offset * offset;
  }
  const std::array levels{median(left), median(right)};
  double off_line = 0;
  double off_levels = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    off_line += std::abs(all[i] - mean - ((static_cast<double>(i) - middle) * products / squares));
    off_levels += std::abs(all[i] - levels.at(i < left.size() ? 0 : 1));
  }
  return off_line < kClearlyBetter * off_levels;
}

// One that goes on where the last drift ended, and in its direction, lengthens that.
void add_drift(const LevelStep& drift, std::vector<LevelStep>& steps) {
  LevelStep* last = steps.empty() ? nullptr : &steps.back();
  if (last == nullptr || last->at <= drift.from || last->from + 1 == last->at ||
      (last->after > last->before) != (drift.after > drift.before))
    return steps.push_back(drift);
  last->at = drift.at;
  last->after = drift.after;
}

class StepFinder {
 public:
  StepFinder(RunFigures values, LeastStep least)
      : values_(values), least_(least), edges_{0, values.size()}, chances_(values.size(), 1) {
    constexpr std::size_t kSmoothed = (2 * kFewestAtALevel) - 1;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t from = std::min(i - std::min(i, kSmoothed / 2), values.size() - kSmoothed);
      jitter_.push_back(std::abs(values[i] - median(values.subspan(from, kSmoothed))));
    }
  }

  // The clearest first, since each one bounds the windows of its neighbours.
  std::vector<LevelStep> find() && {
    for (std::size_t at = 1; at < values_.size(); ++at) rate(at);
    while (!candidates_.empty()) {
      const std::size_t at = best_place(candidates_.begin()->second);
      edges_.insert(at);
      const std::size_t end = std::min(at + (2 * kWidestWindow), values_.size());
      for (std::size_t i = at - std::min(at - 1, 2 * kWidestWindow); i < end; ++i) rate(i);
    }
    // A step that was placed before its neighbours were known may have mixed their levels.
    for (const std::size_t at : inner_edges()) {
      edges_.erase(at);
      if (is_large(level_of(left_of(at)), level_of(right_of(at)))) edges_.insert(best_place(at));
    }
    std::vector<LevelStep> steps;
    for (const std::size_t at : inner_edges()) {
      const RunFigures left = left_of(at);
      const RunFigures right = right_of(at);
      const Level before = level_of(left);
      const Level after = level_of(right);
      if (!is_large(before, after)) continue;
      if (is_drift(left, right)) {
        add_drift({at + right.size() - 1, median(left.first(kFewestAtALevel)),
                   median(right.last(kFewestAtALevel)), at - left.size()},
                  steps);
      } else {
        steps.push_back({at, before.centre, after.centre});
      }
    }
    return steps;
  }

 private:
  struct Evidence {
    double chance = 1;
    RunFigures left;
    RunFigures right;
  };

  std::vector<std::size_t> inner_edges() const {
    return {std::next(edges_.begin()), std::prev(edges_.end())};
  }

  RunFigures left_of(std::size_t at) const {
    const std::size_t size = std::min(at - *std::prev(edges_.lower_bound(at)), kWidestWindow);
    return values_.subspan(at - size, size);
  }

  RunFigures right_of(std::size_t at) const {
    return values_.subspan(at, std::min(*edges_.upper_bound(at) - at, kWidestWindow));
  }

  bool is_large(Level a, Level b) const {
    const double gap = std::abs(a.centre - b.centre);
    return gap > least_.amount && gap >= least_.share * std::min(a.centre, b.centre);
  }

  // Few runs are enough where nothing nearby strays by a fraction of the gap.
  bool is_clean(std::size_t at, RunFigures left, RunFigures right) const {
    const auto [left_low, left_high] = std::ranges::minmax(left);
    const auto [right_low, right_high] = std::ranges::minmax(right);
    const double gap = std::max(right_low - left_high, left_low - right_high);
    const RunFigures nearby =
        RunFigures(jitter_).first(std::min(at + kWidestWindow, jitter_.size()));
    const double stray = std::ranges::max(nearby.subspan(at - std::min(at, kWidestWindow)));
    return gap > kCleanGap * std::max({stray, left_high - left_low, right_high - right_low});
  }

  Evidence evidence_at(std::size_t at) const {
    const RunFigures left = left_of(at);
    const RunFigures right = right_of(at);
    Evidence best{1, left, right};
    if (edges_.contains(at) || std::min(left.size(), right.size()) < kFewestAtALevel) return best;
    const Level all_left = level_of(left);
    const Level all_right = level_of(right);
    const auto consider = [&](RunFigures before, Level a, RunFigures after, Level b) {
      if (!is_large(a, b)) return;
      const double bar = std::midpoint(a.centre, b.centre);
      const double chance = a.centre < b.centre ? chance_of_split(before, after, bar)
                                                : chance_of_split(after, before, bar);
      if (chance < best.chance) best = {chance, before, after};
    };
    for (const std::size_t size : kWindows) {
      const RunFigures before = left.last(std::min(size, left.size()));
      const RunFigures after = right.first(std::min(size, right.size()));
      const Level a = level_of(before);
      const Level b = level_of(after);
      if (size == kFewestAtALevel && is_large(a, b) && is_clean(at, before, after))
        return {0, before, after};
      consider(left, all_left, after, b);
      consider(before, a, right, all_right);
    }
    return best;
  }

  void rate(std::size_t at) {
    candidates_.erase({chances_[at], at});
    chances_[at] = evidence_at(at).chance;
    if (chances_[at] < kStepAlpha) candidates_.insert({chances_[at], at});
  }

  // Where the two levels fit best. An outlier fits neither, so it has no say.
  std::size_t best_place(std::size_t at) const {
    const auto [chance, left, right] = evidence_at(at);
    if (chance == 0) return at;
    const Level before = level_of(left);
    const Level after = level_of(right);
    const double gap = std::abs(after.centre - before.centre);
    const double spread = std::max({before.spread, after.spread, gap / 5});
    if (spread <= 0) return at;
    const auto misfit = [&](double value, Level level) {
      constexpr double kOutlierDensity = 0.01;
      return -std::log(std::exp(-std::pow((value - level.centre) / spread, 2) / 2) +
                       kOutlierDensity);
    };
    const std::size_t first =
        std::max(at - left.size(), *std::prev(edges_.lower_bound(at)) + kFewestAtALevel);
    const std::size_t last = std::min(at + right.size(), *edges_.upper_bound(at) - kFewestAtALevel);
    Times costs{0};
    for (std::size_t i = first; i < last; ++i)
      costs.push_back(costs.back() + misfit(values_[i], before) - misfit(values_[i], after));
    // The median of the places by their likelihood, which is the middle of several that fit alike.
    const double least = std::ranges::min(costs);
    double sum = 0;
    for (double& cost : costs) cost = sum += std::exp(least - cost);
    return first +
           static_cast<std::size_t>(std::ranges::lower_bound(costs, sum / 2) - costs.begin());
  }

  RunFigures values_;
  LeastStep least_;
  std::set<std::size_t> edges_;
  Times chances_;
  Times jitter_;  // each value's distance from the median around it, which keeps a step sharp
  std::set<std::pair<double, std::size_t>> candidates_;
};

}  // namespace

std::vector<LevelStep> find_steps(std::span<const double> values, LeastStep least) {
  if (values.size() < 2 * kFewestAtALevel) return {};
  return StepFinder(values, least).find();
}

}  // namespace ort_runner
