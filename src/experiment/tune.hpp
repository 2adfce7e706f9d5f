#pragma once

#include <functional>
#include <set>

#include "experiment/contest.hpp"

namespace ort_runner {

struct TuneRequest {
  // The user's case, with these flags added.
  std::function<Case(const std::vector<std::string>& flags)> case_with;
  std::set<std::string> given_flags;
  CompareSettings settings;
};

struct TuneResult {
  std::vector<SettingTrial> trials;
  // The defaults, and the search's winner if it had one, measured afresh. The search's own figures
  // flatter its winner, which was picked for them.
  std::vector<Contender> confirmation;
};

TuneResult tune(const TuneRequest& request, const OutputFolder& folder, Console& console);

}  // namespace ort_runner
