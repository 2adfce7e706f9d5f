#pragma once

#include <functional>

#include "analysis/layers/harm.hpp"

namespace ort_runner {

struct CureGoal {
  // On all samples, so it is asked as seldom as may be.
  std::function<bool(const Converted&)> is_met;
  // Without a gate, the trials choose which lists to ask about. With one, a list may be long.
  bool is_gate = false;
};

struct FoundCure {
  std::vector<std::size_t> units;  // to leave in float, in the order in which they were chosen
  bool is_enough = false;
  bool is_short = false;
};

// Grows a list greedily, by what each step gains in the trials for each unit that it adds, and
// returns the first one that meets the goal, or else the best short one.
FoundCure find_cure(const Conversion& conversion, const std::vector<Harm>& harms,
                    SpliceTrials& trials, const CureGoal& goal);

// The most units in a list that is short.
std::size_t short_list_limit(std::size_t units);

Converted all_but(const std::vector<std::size_t>& restored, std::size_t units);

}  // namespace ort_runner
