#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/json.hpp"
#include "spec/comparison.hpp"

namespace ort_runner {

struct ComparedRun {
  std::string label;
  std::vector<std::string> flags;
  Json run;  // a report of kind "run"
  Standing standing;
};

// The whole report of kind "compare". The first run is the baseline.
Json compare_report(std::vector<ComparedRun> runs, const CompareSettings& settings,
                    const std::vector<std::string>& command_line);

// The whole report of kind "tune". The runs are the defaults and, if there is one, the winner.
Json tune_report(std::vector<ComparedRun> runs, const std::vector<SettingTrial>& trials,
                 const CompareSettings& settings, const std::vector<std::string>& command_line);

}  // namespace ort_runner
