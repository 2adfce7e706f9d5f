#include "analysis/layers/harm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <queue>

namespace ort_runner {
namespace {

// However large the graph, so that the cost grows only as one trial's does.
constexpr std::size_t kMostHalvings = 32;
constexpr std::size_t kMostCutsTried = 4;

// At 6 dB, too little of the signal is left to measure later units on.
constexpr double kWreckedError = 0.25;
constexpr std::size_t kMostWreckers = 16;

// Less than this is rounding, and no overflow's doing.
constexpr double kOverflowError = 0.01;

class HarmSearch {
 public:
  HarmSearch(const Conversion& conversion, SpliceTrials& trials)
      : harms(conversion.units.size()),
        units_(conversion.units),
        trials_(trials),
        open_(units_.size()) {
    std::iota(open_.begin(), open_.end(), 0);
  }

  // Returns false if the outputs are sound, or no one unit wrecks them.
  bool set_wrecker_aside() {
    const auto is_wrecked = [&](std::size_t count) {
      return trials_.error_of(first(count)) >= kWreckedError;
    };
    std::size_t sound = 0;
    std::size_t wrecked = open_.size();
    if (wrecked == 0 || !is_wrecked(wrecked)) return false;
    while (wrecked - sound > 1) {
      const std::size_t middle = std::midpoint(sound, wrecked);
      (is_wrecked(middle) ? wrecked : sound) = middle;
    }
    const double error = trials_.error_between(first(sound), first(wrecked));
    if (error < kWreckedError / 2) return false;
    harms[open_[sound]] = {.error = error, .wrecks = true};
    open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(sound));
    return true;
  }

  void halve_the_rest() {
    std::priority_queue<std::tuple<double, std::size_t, std::size_t>> groups;
    const auto measure = [&](std::size_t from, std::size_t to) {
      const double error = trials_.error_between(first(from), first(to));
      for (std::size_t i = from; i < to; ++i)
        harms[open_[i]] = {error / static_cast<double>(to - from), to - from};
      if (to - from > 1) groups.emplace(error, from, to);
    };
    measure(0, open_.size());
    for (std::size_t i = 0; i < kMostHalvings && !groups.empty(); ++i) {
      const auto [error, from, to] = groups.top();
      groups.pop();
      const auto middle = place_to_cut(from, to);
      if (!middle) continue;
      measure(from, *middle);
      measure(*middle, to);
    }
  }

  // With a wrecker in float, its readers round its result, and seem as bad as it is.
  void keep_readers_behind_wreckers() {
    for (std::size_t unit = 0; unit < units_.size(); ++unit) {
      for (const std::size_t maker : units_[unit].before) {
        if (harms[maker].wrecks)
          harms[unit].error = std::min(harms[unit].error, harms[maker].error);
      }
    }
  }

  // A runtime that computes some float16 nodes in float32 lets an overflow show only further on.
  void trace_overflows_back(const std::vector<bool>& overflows) {
    for (std::size_t unit = units_.size(); unit-- > 0;) {
      if (harms[unit].error < kOverflowError) continue;
      for (const std::size_t maker : units_[unit].before) {
        if (overflows[maker] && harms[maker].error < harms[unit].error)
          harms[maker] = {.error = harms[unit].error, .wrecks = true};
      }
    }
  }

  std::vector<Harm> harms;

 private:
  // A cut can make real an overflow that the runtime spares the candidate. The nodes on both its
  // sides would get the blame for it.
  std::optional<std::size_t> place_to_cut(std::size_t from, std::size_t to) {
    const auto is_finite = [&](std::size_t count) {
      return std::isfinite(trials_.error_of(first(count)));
    };
    for (std::size_t i = 0; i < std::min(to - from - 1, kMostCutsTried); ++i) {
      const std::size_t place = from + 1 + ((((to - from) / 2) - 1 + i) % (to - from - 1));
      if (is_finite(place) || !is_finite(to)) return place;
    }
    return std::nullopt;
  }

  Converted first(std::size_t count) const {
    Converted converted(units_.size());
    for (std::size_t i = 0; i < count; ++i) converted[open_[i]] = true;
    return converted;
  }

  const std::vector<ConvertedUnit>& units_;
  SpliceTrials& trials_;
  std::vector<std::size_t> open_;  // all but the wreckers
};

}  // namespace

std::vector<Harm> measure_harm(const Conversion& conversion, const std::vector<bool>& overflows,
                               SpliceTrials& trials) {
  HarmSearch search(conversion, trials);
  for (std::size_t found = 0; found < kMostWreckers && search.set_wrecker_aside();) ++found;
  search.halve_the_rest();
  search.keep_readers_behind_wreckers();
  search.trace_overflows_back(overflows);
  return std::move(search.harms);
}

std::size_t harm_trials(std::size_t units) { return std::min(units + 1, kMostHalvings + 2); }

std::vector<std::size_t> worst_first(const std::vector<Harm>& harms) {
  std::vector<std::size_t> order(harms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t unit) { return harms[unit].error; });
  return order;
}

}  // namespace ort_runner
