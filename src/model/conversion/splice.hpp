#pragma once

#include "model/conversion/model_pair.hpp"
#include "model/editing/weight_file.hpp"

// Models made of a reference's nodes and a candidate's. They have the candidate's inputs and
// outputs.
namespace ort_runner {

// What the converter would make if it left the other units alone.
std::string spliced_model(const ModelPair& pair, const Converted& converted, WeightFile& weights);

// What a unit's result is set against.
enum class TapKind : std::uint8_t {
  kOwn,          // its float nodes on the inputs that it gets in the candidate
  kAccumulated,  // the reference's tensor
};

// The last output of a tapped model. For each tapped unit it has three doubles: the sum of the
// float values' squares, that of the errors' squares, and the largest float magnitude.
inline constexpr const char* kTapOutput = "$taps";
inline constexpr std::size_t kSumsPerTap = 3;

// Not those whose shape may depend on values, and so differ between the two models.
std::vector<std::size_t> units_to_tap(const ModelPair& pair);

// The candidate with these comparisons inside, so that no inner tensor leaves the runtime.
std::string tapped_model(const ModelPair& pair, TapKind tap, WeightFile& weights);

}  // namespace ort_runner
