#pragma once

#include <map>
#include <memory>
#include <vector>

#include "formats/npz.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

// Reads or generates the data of one call after another. It keeps its place in each recording,
// since a compressed one can only be read from its start.
class InputMaker {
 public:
  DataSet make(const std::vector<InputRecipe>& recipes);

 private:
  struct Recording {
    explicit Recording(const InputRecipe& recipe);

    std::string path;
    NpzArchive archive;
    ArrayRows rows;
  };

  Tensor read_row(const InputRecipe& recipe);

  std::map<std::string, std::unique_ptr<Recording>> recordings_;  // by input
};

inline DataSet make_inputs(const std::vector<InputRecipe>& recipes) {
  return InputMaker().make(recipes);
}

// Covers all its tensors. A string is hashed with a zero byte after it.
std::string content_hash_of(const NamedTensor& input);

}  // namespace ort_runner
