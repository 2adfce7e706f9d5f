#pragma once

#include "render/document.hpp"
#include "result/run.hpp"

// A run's inputs and outputs as text. Those that differ only by a number in their names are one.
namespace ort_runner {

// Each input has its reason.
Table inputs_table(const std::vector<InputResult>& inputs);
Table outputs_table(const std::vector<OutputResult>& outputs);

std::vector<StatePair> folded_states(const std::vector<StatePair>& states);

enum class Detail : std::uint8_t { kBrief, kFull };

// "batch=1 seq=16,64" where names tell all the open sizes, and else "image [1, 3, 224, 224]". A
// size that differs among data sets is a range, "seq=5..70". Empty without inputs.
std::string input_sizes_text(const std::vector<const Run*>& runs, Detail detail);

// True where a report has the shapes of only the first of its data sets.
bool lacks_set_shapes(const Run& run);

}  // namespace ort_runner
