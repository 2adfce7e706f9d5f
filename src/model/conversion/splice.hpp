#pragma once

#include <set>

#include "model/conversion/model_pair.hpp"
#include "model/editing/model_writer.hpp"

// Models made of a reference's nodes and a candidate's. They have the candidate's inputs and
// outputs.
namespace ort_runner {

struct SpliceRules {
  // Otherwise a float node's output keeps its own type, in which it cannot overflow.
  bool keeps_output_types = false;
  // Otherwise, as in a converter's file, a tensor that one reader rounds is rounded for all.
  bool spares_float_readers = false;
  std::set<std::string> overflowing;  // the candidate's tensors that overflow as true float16 does
};

struct SplicedCopy {
  const ModelPair* pair = nullptr;
  Converted converted;
};

// Writes the nodes and the outputs of what the converters would make if they left the other units
// alone. All copies are of one reference, and the first is "the candidate".
void write_spliced(std::vector<SplicedCopy> copies, const SpliceRules& rules, ModelWriter& writer);

// What a unit's result is set against.
enum class TapKind : std::uint8_t {
  kOwn,          // its float nodes on the inputs that it gets in the candidate
  kAccumulated,  // the reference's tensor
};

// Not those whose shape may depend on values, and so differ between the two models.
std::vector<std::size_t> units_to_tap(const ModelPair& pair);

// The candidate with these comparisons as its taps. Each tapped unit has the sum of the float
// values' squares, that of the errors' squares, and in float16 the largest float magnitude.
void write_tapped(const ModelPair& pair, TapKind tap, std::size_t graph, ModelWriter& writer);

}  // namespace ort_runner
