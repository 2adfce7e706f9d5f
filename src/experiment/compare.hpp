#pragma once

#include <vector>

#include "experiment/contest.hpp"

namespace ort_runner {

// Each model once, and none if all cases have the same.
std::vector<ModelInfo> twins_in(const std::vector<LabelledCase>& cases);

// Throws, before anything is measured, if a case has a bad model or bad inputs. While the plans
// live, their models are not read again.
std::vector<Plan> check_cases(const std::vector<LabelledCase>& cases);

// Cases with their ratios. The first is the baseline.
struct Compared {
  Cases cases;
  std::optional<Failure> interrupt;
};

// Runs rounds until every verdict is clear or the budget is spent. A case that fails or is
// interrupted says so in its outcome; after an interrupt, those that never started are left out.
// If load leaves --fail-if-slower open, it starts over once, with the rest of the budget.
Compared compare(const std::vector<LabelledCase>& cases, const CompareSettings& settings,
                 const Lab& lab, std::string_view activity = "comparing");

}  // namespace ort_runner
