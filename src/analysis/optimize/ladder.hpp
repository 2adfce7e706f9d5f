#pragma once

#include <functional>
#include <span>
#include <vector>

// The order in which converted units are given back, and the search for how far to go.
namespace ort_runner {

struct UnitWorth {
  double harm = 0;    // the power of its error
  double saving = 0;  // of time or bytes, as a share of the original's; below 0 if it costs more
  std::vector<std::size_t> along;       // the units that must go too, or its result stays rounded
  std::vector<std::size_t> neighbours;  // towards each of which float values must be converted
};

// All that is given back up to and with one step.
struct Rung {
  std::vector<std::size_t> units;
  double cost = 0;       // the savings that are lost, and the new borders
  double harm_left = 1;  // as a share
};

// The first rung has the units that save less than nothing. Each later one adds the unit that harms
// most for what it saves.
std::vector<Rung> ladder_of(std::span<const UnitWorth> units);

struct Climb {
  double overshoot = 1;   // the first rung's loss, in budgets
  double most_cost = 1;   // beyond which a better candidate is known
  double least_gain = 0;  // in cost, that is worth another trial
  // Tries a rung, and gives its loss in budgets. It is 0 if the rung is no longer worth having.
  std::function<double(const Rung&)> overshoot_at;
};

// Tries few rungs to find the lowest within the budget. The first is taken not to be.
void climb(std::span<const Rung> ladder, const Climb& goal);

}  // namespace ort_runner
