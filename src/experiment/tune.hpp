#pragma once

#include <functional>
#include <set>

#include "experiment/compare.hpp"
#include "experiment/tune_space.hpp"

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
  Compared confirmation;
};

// `machine` gains the providers that work.
TuneResult tune(const TuneRequest& request, Machine machine, const Lab& lab);

}  // namespace ort_runner
