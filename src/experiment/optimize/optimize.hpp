#pragma once

#include "analysis/optimize/optimizing_result.hpp"
#include "experiment/optimize/delivery.hpp"
#include "experiment/optimize/workshop.hpp"
#include "experiment/tune.hpp"

namespace ort_runner {

// A candidate of an earlier search, to be written in place of a new one.
struct Pick {
  std::size_t number = 0;
  Comparison earlier;
};

struct OptimizeRequest {
  Plan timed;                  // the original, as a comparison times it
  std::optional<Study> study;  // the original alone, on all of --data
  AccuracySettings accuracy;
  CompareSettings settings;  // its time budget is what is left of the command's
  bool is_strict = false;    // about the budget
  std::vector<std::pair<std::string, ModelSet>> own_copies;  // with their names
  std::optional<Pick> pick;
  Converter convert;
  // Tunes the settings of a case. Empty where there are none.
  std::function<TuneResult(const Case&, CompareSettings)> tune;
};

// Searches, checks, and writes the output. Throws if the search cannot start.
Optimized optimize(OptimizeRequest request, const Delivery& delivery, const Lab& lab);

}  // namespace ort_runner
