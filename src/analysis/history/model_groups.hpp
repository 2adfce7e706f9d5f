#pragma once

#include <span>
#include <string>

#include "core/text.hpp"

namespace ort_runner {

struct ModelSighting {
  std::string path;
  std::string hash;  // empty if the run failed before it had one
};

// Tells apart the models among runs of one name. For each run, returns the folders that set its
// model apart, as in "minilm" or "a/v1". All are empty if there is only one model.
Words model_labels(std::span<const ModelSighting> runs);

}  // namespace ort_runner
