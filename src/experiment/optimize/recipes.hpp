#pragma once

#include "model/graph.hpp"
#include "spec/options.hpp"

// Which copies are worth asking for. A recipe names conversions in their order, as in
// "smoothed + dynamic int8", and starts from the prepared model.
namespace ort_runner {

inline constexpr const char* kPrepared = "prepared";

// One call of the helper. python/ort_data/convert/ has a function for each `step`.
struct ConversionStep {
  std::string_view name;
  std::string_view step;
  std::string_view options;  // as JSON
  bool needs_samples = false;
};

// Throws if the recipe's last conversion is unknown.
const ConversionStep& last_step_of(const std::string& recipe);

// The recipe that its last conversion starts from; kOriginal for kPrepared.
std::string source_of_recipe(const std::string& recipe);

// The float copy whose nodes stand in for those that are given back.
std::string float_base_of(const std::string& recipe);

struct Target {
  std::string provider;
  bool saturates = false;  // its sums of uint8 by int8 products
  bool is_arm = false;
  bool saves_bytes = false;
};

struct StageMakeup {
  const Graph& graph;
  bool decodes = false;      // one token at a time
  bool has_samples = false;  // for all its inputs
};

// Recipes that are about equally fast, the likeliest to be the fastest first.
using Family = Words;

// Those that keep the outputs.
Family exact_recipes(const StageMakeup& stage);

// The most promising first.
std::vector<Family> lossy_families(const StageMakeup& stage, const Target& target);

}  // namespace ort_runner
