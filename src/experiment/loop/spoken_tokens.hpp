#pragma once

#include "experiment/lab.hpp"
#include "spec/plan.hpp"

namespace ort_runner {

// How many tokens a speech model writes for the plan's recordings, on average and with the
// end-of-text. Empty for other models, where the user gave the number, or if the model does not
// run.
std::optional<std::int64_t> spoken_tokens(const Plan& plan, const Lab& lab);

}  // namespace ort_runner
