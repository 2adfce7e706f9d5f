#pragma once

#include "render/document.hpp"
#include "render/units.hpp"
#include "result/comparison.hpp"

// What sets the cases of a comparison apart.
namespace ort_runner {

struct NamedCase {
  std::string name;  // its label, or its number where the labels are too long
  const ComparedCase& compared;
  const Run& run;
};
using NamedCases = std::vector<NamedCase>;

// In words that suit the objective, and marked if the outputs do not match.
std::string verdict_text(const ComparedCase& one, Objective objective);

// The figure that tune made smallest, where the table of cases lacks it.
Section objective_section(const NamedCases& cases, Objective objective, const TimeScale& time);
Section differences_section(const NamedCases& cases, const std::vector<Difference>& differences);
// For cases that were paced, or called from several threads.
Section calls_section(const NamedCases& cases, const TimeScale& time);
Section sweep_section(const Sweep& sweep, const TimeScale& time, Medium medium);
Section operator_difference_section(const NamedCases& cases, const OperatorDifferences& difference,
                                    const TimeScale& time, Medium medium);

}  // namespace ort_runner
