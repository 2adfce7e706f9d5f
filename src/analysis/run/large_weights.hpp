#pragma once

#include "result/record.hpp"

// Weights that take far more memory than their files.
namespace ort_runner {

struct ExcessWeights {
  std::uint64_t held = 0;
  std::uint64_t stored = 0;
};

// Empty if they do not.
std::optional<ExcessWeights> excess_weights(const Record& record);

// A clause. Empty unless one of the record's trials accounts for much of the excess.
std::optional<std::string> cause_of_excess(const Record& record, const ExcessWeights& excess);

std::uint64_t total_of(const OptimizedWeights& weights);

}  // namespace ort_runner
