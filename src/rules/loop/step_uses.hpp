#pragma once

#include <map>
#include <optional>

#include "rules/facts.hpp"
#include "rules/loop/flow.hpp"

// What a decoder does with each of its small inputs, which tells what it is.
namespace ort_runner {

// Where an input has several uses, the first of these counts.
enum class StepUse : std::uint8_t {
  kCondition,
  kKeptLogits,    // negated, it starts a Slice
  kInvertedMask,  // 1 hides a token
  kAddedMask,     // 0 shows a token
  kSummedMask,
  kLastPosition,
  kTotalLength,
  kPosition,  // of each new token, or of the first
  kTableRow,  // picks rows of a table of weights: a token or a position
  kComparedPosition,
  kMask,
};

struct StepUses {
  std::map<StepUse, Operand> places;  // the first of each kind
  double table_rows = 0;              // of the largest table that it picks from
  std::optional<Operand> meeting;     // where it first meets the network's activations
};

// `activations` says, by value, what was computed from the tokens. It is empty while those are not
// known, and then only lookups are to be trusted.
StepUses find_step_uses(const Flow& flow, const std::vector<Facts>& facts, ValueId input,
                        const std::vector<std::int32_t>& activations);

}  // namespace ort_runner
