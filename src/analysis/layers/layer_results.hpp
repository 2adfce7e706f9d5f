#pragma once

#include "analysis/layers/harm.hpp"
#include "model/conversion/model_mixer.hpp"
#include "result/layers.hpp"

namespace ort_runner {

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

// Worst first. `files` has the names of the model's files, if it has several.
std::vector<LayerResult> layer_results(const Conversion& conversion, const std::vector<Harm>& harms,
                                       const std::vector<UnitReadings>& readings,
                                       const Words& files, bool has_task);

// A layer's harm as a power again.
std::optional<double> error_of_harm(const LayerResult& layer, bool has_task);

// Why the graphs alone show that nothing can be blamed; empty if something can.
std::optional<std::string> why_nothing_to_blame(const Conversion& conversion);

// Whether most units are as far from their float nodes as other weights would put them.
bool are_most_far_off(const std::vector<UnitReadings>& readings);

}  // namespace ort_runner
