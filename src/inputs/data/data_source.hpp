#pragma once

#include <vector>

#include "spec/input_plan.hpp"

namespace ort_runner {

// Reads or generates the data of one call.
DataSet make_inputs(const std::vector<InputRecipe>& recipes);

// Gives data sets one at a time and keeps none, so that they need not fit in memory together.
class DataSource {
 public:
  using Recipes = std::vector<std::vector<InputRecipe>>;

  explicit DataSource(Recipes sets) : sets_(std::move(sets)) {}

  // Empty after the last.
  std::optional<DataSet> next();

 private:
  Recipes sets_;
  std::size_t next_ = 0;
};

// Of all its tensors. A string counts with a zero byte after it.
std::string content_hash_of(const NamedTensor& input);

}  // namespace ort_runner
