#pragma once

#include "engine/engine.hpp"
#include "spec/wiring.hpp"

namespace ort_runner {

using DataRecipes = std::vector<std::vector<InputRecipe>>;

// What one worker is given: a model, and the step that calls it.
struct Workload {
  struct Step {
    DataRecipes data_sets;  // they take turns; none where the model is only loaded
    Words outputs;
  };

  // Makes the step a call of a stream, or a whole generation. The request's model is the last
  // stage.
  struct Loop {
    Wiring wiring;
    std::vector<std::pair<std::string, ModelFormat>> earlier_models;
  };

  RuntimeSettings runtime;
  LoadRequest request;
  Words files;  // whose pages count as the model's weights
  Step step;
  std::optional<Loop> loop;
};

}  // namespace ort_runner
