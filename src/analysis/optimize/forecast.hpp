#pragma once

#include <span>

#include "result/frontier.hpp"

// What a candidate will lose on samples that nobody has seen. docs/reference/optimize.md has the
// reasoning.
namespace ort_runner {

// In shares of the budget, one standard deviation to either side of what is expected.
struct Forecast {
  double low = 0;
  double high = 0;
};

// `others` may include the candidate. Those that change more answers bound what a change costs.
Forecast forecast(const FileCandidate& one, std::span<const FileCandidate> others,
                  const AccuracyGates& budget);

// Whether it differs by no more than float16 rounding does, so that a few samples speak for all.
bool is_exact(const FileCandidate& one);

}  // namespace ort_runner
