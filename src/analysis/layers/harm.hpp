#pragma once

#include "analysis/layers/trials.hpp"

namespace ort_runner {

struct Harm {
  double error = 0;
  std::size_t measured_with = 1;  // the size of the group whose error it has an even share of
  bool wrecks = false;            // it was left in float to measure those after it
};

// How far each unit moves the final outputs when it is converted after those before it, with those
// after it in float. So it works on its real inputs, a tensor's rounding is charged once, to the
// unit that makes it, and no later rounding blurs the difference.
//
// A large graph is halved again and again, the most harmful part first, for a limited number of
// trials. `overflows` marks the units whose values do not fit their type.
std::vector<Harm> measure_harm(const Conversion& conversion, const std::vector<bool>& overflows,
                               SpliceTrials& trials);

// How many trials that takes, but for units that wreck the outputs.
std::size_t harm_trials(std::size_t units);

// The units, the most harmful first, and the earlier of two alike.
std::vector<std::size_t> worst_first(const std::vector<Harm>& harms);

}  // namespace ort_runner
