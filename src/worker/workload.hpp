#pragma once

#include "engine/engine.hpp"
#include "spec/step.hpp"
#include "spec/wiring.hpp"

namespace ort_runner {

using DataRecipes = std::vector<std::vector<InputRecipe>>;

// What one worker loads: models, each with its own settings, and the step that calls them.
struct Workload {
  std::vector<LoadRequest> models;  // in the order of the wiring's stages
  Words files;                      // whose pages count as the models' weights
  StepKind step = StepKind::kCall;
  Wiring wiring;
  Words outputs;
  std::optional<std::size_t> audio_output;  // whose length is noted after each sample
  std::vector<std::size_t> tapped;          // the models that have an output of taps
};

}  // namespace ort_runner
