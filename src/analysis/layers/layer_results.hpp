#pragma once

#include "analysis/layers/harm.hpp"
#include "result/layers.hpp"

namespace ort_runner {

inline constexpr double kLargestFloat16 = 65504;

// Of one tensor against its float values, over some samples.
struct TapSums {
  double signal = 0;
  double noise = 0;
  double largest = 0;  // of the float values
};

// What is known of a unit beside its harm.
struct UnitReadings {
  std::optional<TapSums> own;
  std::optional<TapSums> accumulated;
  std::optional<Overflow> overflow;
};

// Empty for no error, and for one that is not finite.
std::optional<double> sqnr_of_error(double error);

// With what the graphs alone say.
Blame blame_of(const Conversion& conversion, std::size_t samples);

// Worst first.
std::vector<LayerResult> layer_results(const Conversion& conversion, const std::vector<Harm>& harms,
                                       const std::vector<UnitReadings>& readings);

// Why the graphs alone show that nothing can be blamed; empty if something can.
std::optional<std::string> why_nothing_to_blame(const Conversion& conversion);

// Whether most units are as far from their float nodes as other weights would put them.
bool are_most_far_off(const std::vector<UnitReadings>& readings);

}  // namespace ort_runner
