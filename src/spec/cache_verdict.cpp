#include "spec/cache_verdict.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace ort_runner {

CacheFinding finding_of(const CacheDistances& distances, Precision precision) {
  // By Precision: what rounding alone stays under, as a share of the logits' spread.
  constexpr std::array kRoundingErrors{1e-3, 0.02, 0.1, 0.1};
  // A wrong cache must stand out from the error that was seen by this much.
  constexpr double kLeastContrast = 4;
  constexpr double kLeastEffect = 1e-5;
  // Unrelated tensors of one spread are 141% apart.
  constexpr double kMostStateError = 0.7;

  using enum CacheFinding;
  const auto [error, effect, state_error] = distances;
  if (!std::isfinite(error + effect)) return kCannotTell;
  if (state_error > kMostStateError) return kStateDiffers;
  if (error <= kRoundingErrors.at(static_cast<std::size_t>(precision)))
    return effect > std::max(error * kLeastContrast, kLeastEffect) ? kAgrees : kCannotTell;
  // Activations that are scaled by their own range are rounded differently in a whole pass.
  return precision == Precision::kQuantised && error < effect ? kCannotTell : kLogitsDiffer;
}

}  // namespace ort_runner
