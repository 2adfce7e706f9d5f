#include "analysis/optimize/ladder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ort_runner {
namespace {

// A border between float and integer nodes costs this share of what an average unit saves.
constexpr double kBorderShare = 0.5;

constexpr double kLeastMoveCost = 1e-6;
constexpr std::size_t kMostRungsTried = 7;

// A guess aims at this share of the budget.
constexpr double kAimedShare = 0.85;

class LadderMaker {
 public:
  explicit LadderMaker(std::span<const UnitWorth> units)
      : units_(units), is_back_(units.size()), is_cured_(units.size()) {
    for (const UnitWorth& unit : units) {
      all_harm_ += unit.harm;
      border_ += kBorderShare * std::max(unit.saving, 0.0) / static_cast<double>(units.size());
    }
  }

  std::vector<Rung> make() {
    std::vector<std::size_t> all(units_.size());
    std::iota(all.begin(), all.end(), 0);
    for (const std::size_t unit : all) {
      if (units_[unit].saving < 0) give_back(unit);
    }
    std::vector<Rung> ladder{rung_};
    while (rung_.units.size() < units_.size()) {
      const std::size_t next = std::ranges::max(all, {}, [&](auto unit) { return worth_of(unit); });
      is_cured_[next] = true;
      for (const std::size_t unit : move_of(next)) give_back(unit);
      if (rung_.units.size() > ladder.back().units.size()) ladder.push_back(rung_);
      double harm = 0;
      for (const std::size_t unit : all) harm += is_cured_[unit] ? 0 : units_[unit].harm;
      ladder.back().harm_left = harm / all_harm_;
    }
    return ladder;
  }

 private:
  std::vector<std::size_t> move_of(std::size_t unit) const {
    std::vector<std::size_t> move = units_[unit].along;
    move.insert(move.begin(), unit);
    std::erase_if(move, [&](std::size_t one) { return is_back_[one]; });
    return move;
  }

  // A border goes where the neighbour is in float already, and comes where it is not.
  double cost_of(std::span<const std::size_t> move) const {
    double cost = 0;
    for (const std::size_t unit : move) {
      cost += units_[unit].saving;
      for (const std::size_t other : units_[unit].neighbours) {
        if (std::ranges::count(move, other) == 0) cost += is_back_[other] ? -border_ : border_;
      }
    }
    return cost;
  }

  double worth_of(std::size_t unit) const {
    if (is_cured_[unit]) return -1;
    return units_[unit].harm / std::max(cost_of(move_of(unit)), kLeastMoveCost);
  }

  void give_back(std::size_t unit) {
    rung_.cost += cost_of({&unit, 1});
    rung_.units.push_back(unit);
    is_back_[unit] = true;
  }

  std::span<const UnitWorth> units_;
  std::vector<bool> is_back_;
  std::vector<bool> is_cured_;  // its result is no longer rounded either
  double all_harm_ = 1e-300;
  double border_ = 0;
  Rung rung_;
};

}  // namespace

std::vector<Rung> ladder_of(std::span<const UnitWorth> units) { return LadderMaker(units).make(); }

void climb(std::span<const Rung> ladder, const Climb& goal) {
  const auto first_where = [&](const auto& holds) {
    return static_cast<std::size_t>(std::ranges::find_if(ladder, holds) - ladder.begin());
  };
  // A loss goes with the error's size, which is the root of its power.
  const auto guess_from = [&](const Rung& tried, double overshoot) {
    return first_where([&](const Rung& rung) {
      return std::pow(overshoot, 2) * rung.harm_left <= std::pow(kAimedShare, 2) * tried.harm_left;
    });
  };
  std::size_t low = 0;
  // The last rung is the copy that the units go to, which is known.
  std::size_t high =
      std::min(first_where([&](const Rung& rung) { return rung.cost >= goal.most_cost; }),
               ladder.size() - 1);
  std::size_t next = guess_from(ladder.front(), goal.overshoot);
  for (std::size_t tried = 0; tried < kMostRungsTried && low + 1 < high &&
                              (low == 0 || ladder[high].cost - ladder[low].cost > goal.least_gain);
       ++tried) {
    // Every other guess may be bold, and the rest keep to the middle half.
    const std::size_t edge = tried % 2 == 0 ? 1 : std::max<std::size_t>((high - low) / 4, 1);
    next = next <= low || next >= high ? std::midpoint(low, high)
                                       : std::clamp(next, low + edge, high - edge);
    const double overshoot = goal.overshoot_at(ladder[next]);
    (overshoot <= 1 ? high : low) = next;
    if (ladder[high].cost - ladder.front().cost <= goal.least_gain && overshoot <= 1) return;
    next = guess_from(ladder[next], overshoot);
  }
}

}  // namespace ort_runner
