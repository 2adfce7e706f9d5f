#pragma once

#include "inputs/search/input_search.hpp"

namespace ort_runner {

// For sizes that the user gave and the model rejects: adds a sentence to `advice` for each, with
// the nearest sizes that run. What is added stays if a trial throws.
void find_nearest_sizes(Planner& planner, InputSearcher& searcher, const Trial& trial,
                        std::vector<std::string>& advice);

}  // namespace ort_runner
