#pragma once

#include "analysis/statistics/ratio.hpp"

namespace ort_runner {

// Their worst status, and all their warnings. Each part comes with its name.
Outcome outcome_of_parts(const std::vector<std::pair<std::string, const Outcome*>>& parts);

// The same for cases. The likely causes of a gap between them come first among the warnings.
Outcome outcome_of_cases(const Cases& cases);

// All that follows from measured cases. The first is the baseline.
Comparison comparison_of(Cases cases, const CompareSettings& settings);

// The cases are the defaults and, if the search had one, its winner.
Comparison tuning_of(Cases cases, std::vector<SettingTrial> trials,
                     const CompareSettings& settings);

}  // namespace ort_runner
