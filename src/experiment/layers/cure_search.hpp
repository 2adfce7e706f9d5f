#pragma once

#include "analysis/layers/harm.hpp"
#include "experiment/layers/mixed_models.hpp"
#include "experiment/layers/stored_trials.hpp"

namespace ort_runner {

// Gives ranked findings their cure and their list. `figures` is the candidate's case in `accuracy`.
void add_cure(MixedModels& models, StoredTrials& trials, const std::vector<Harm>& harms,
              const Accuracy& accuracy, const AccuracyCase& figures, LayerFindings& findings);

}  // namespace ort_runner
