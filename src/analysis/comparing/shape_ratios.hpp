#pragma once

#include <functional>

#include "analysis/comparing/score.hpp"
#include "analysis/statistics/ratio.hpp"

// A slowdown at one size must not hide behind the others.
namespace ort_runner {

// The rival's ratio on some data sets, with an interval that misses with the chance `alpha`.
using RatioOn = std::function<Ratio(const SetList& sets, double alpha)>;

// Whether each data set has the same shapes in both, whatever the inputs' names and order.
bool have_same_shapes(const Run& baseline, const Run& rival);

// By a data set of the baseline, the rival's that has the same shapes, wherever it stands.
using SetPairs = std::map<std::size_t, std::size_t>;
SetPairs pair_sets(const Run& baseline, const Run& rival);

// One for each shape of the sets that `timed` has, or for each band of neighbouring ones where
// there are many. Under --fail-if-slower, a data set that is far past it alone comes last. They
// share `alpha`.
std::vector<ShapeRatio> shape_ratios(const Run& baseline, const Score& timed,
                                     const RatioOn& ratio_on, double alpha,
                                     const CompareSettings& settings);

}  // namespace ort_runner
