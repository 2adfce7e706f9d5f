#pragma once

#include "core/json.hpp"
#include "spec/options.hpp"
#include "spec/plan.hpp"

namespace ort_runner {

// Whether the model carries a state from one chunk of a recording to the next.
bool takes_chunks(const Plan& plan);

// Whether it takes prompts, or what an encoder turns into tokens.
bool takes_prompts(const Plan& plan);

// What the helper must know to prepare --data for this case. The plan needs only its files.
Json data_request(const Plan& plan, const Options& options);

// Whether the inputs of `request` can take the tensors of that prepared folder.
bool can_take_prepared(const Json& request, const std::string& folder);

}  // namespace ort_runner
