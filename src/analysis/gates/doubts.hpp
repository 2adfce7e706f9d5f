#pragma once

#include <optional>
#include <string>
#include <vector>

#include "result/accuracy.hpp"

// Which doubts a measurement has. The table in core/warning.hpp says what each one undermines.
namespace ort_runner {

struct Doubt {
  // Without a reason of its own, it has the table's.
  Doubt(WarningCode warned, std::string why = "");

  WarningCode code;
  std::string reason;
};

using Doubts = std::vector<Doubt>;

Doubts doubts_of(const Run& run);

// Those of the case and of the baseline, and those about comparing the two.
Doubts doubts_of(const Comparison& comparison, const ComparedCase& one);

// Those of the case, of the data and of the reference's outputs.
Doubts doubts_of(const Accuracy& accuracy, const AccuracyCase& one);

// Why a gate that rests on these aspects cannot pass; empty if it can.
std::optional<std::string> reason_to_doubt(const Doubts& doubts, Aspects rests_on);

// The labels of those that undermine any of these aspects, each once.
Words labels_of(const Doubts& doubts, Aspects shown);

// What the first sentence must say, such as "under emulation".
Words circumstances_of(const Outcome& outcome);

// Then the two did not do the same work, whatever their inputs were.
bool differ_in_tokens(const Run& baseline, const Run& rival);

}  // namespace ort_runner
