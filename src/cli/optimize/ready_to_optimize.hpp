#pragma once

#include "spec/options.hpp"

namespace ort_runner {

// The cases of `optimize`, with their models fetched and their data prepared.
struct ReadyToOptimize {
  Case timed;                  // on a few samples
  std::optional<Case> judged;  // on all of --data
  std::vector<Case> own_copies;
};

ReadyToOptimize ready_to_optimize(const Case& measured, const Options& options);

}  // namespace ort_runner
