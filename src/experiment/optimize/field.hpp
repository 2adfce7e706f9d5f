#pragma once

#include "analysis/optimize/forecast.hpp"
#include "experiment/optimize/tryouts.hpp"
#include "experiment/optimize/workshop.hpp"

namespace ort_runner {

struct Goal {
  Objective objective = Objective::kLatency;
  std::optional<AccuracyGates> budget;  // none without data
  bool has_memory_gate = false;

  bool counts_bytes() const { return objective != Objective::kLatency; }
};

// The candidates so far, each known by its place, and which of them are worth having.
class CandidateField {
 public:
  CandidateField(Workshop& workshop, const Goal& wanted, const Lab& lab);

  // Without this, candidates are made but not run.
  void try_on(Tryouts& tryouts) { tryouts_ = &tryouts; }

  enum class Depth : std::uint8_t {
    kFirstLook,
    kUntilOverBudget,
    kUntilHopeless,  // so that the user sees what a larger budget would buy
  };

  // Makes and tries a mix, unless that was done. A failure becomes its outcome.
  std::size_t attempt(const Mix& mix, Depth depth);
  std::size_t add_failure(const Mix& mix, const std::string& why);
  void reject(std::size_t place, std::string why);

  // Takes the candidates of an earlier search, and holds them to the present budget.
  void take_over(std::vector<FileCandidate> earlier);

  // Goes on with those that were dropped for one that has since been rejected.
  void resume();

  // From here on, a candidate must be clearly safer than this one.
  void distrust(std::size_t place);

  const FileCandidate& operator[](std::size_t place) const { return candidates[place]; }
  bool has_figures(std::size_t place) const;

  // Its time or its bytes, as a share of the original's.
  double cost_of(std::size_t place, bool in_bytes) const;
  double cost_of(std::size_t place) const { return cost_of(place, goal.counts_bytes()); }

  // Its forecast loss in budgets: 1 is all that may be lost.
  double overshoot_of(std::size_t place) const;

  // Those within the budget, the cheapest first.
  std::vector<std::size_t> within_budget() const;
  double cost_to_beat(bool in_bytes) const;

  // Of a candidate that would have been better than the original.
  std::optional<std::size_t> nearest_miss() const;

  std::vector<FileCandidate> candidates;
  const Goal& goal;

 private:
  std::size_t place_for(const Mix& mix);
  bool is_beaten(std::size_t place) const;
  void judge_all();
  void announce(const FileCandidate& one) const;

  Workshop& workshop_;
  Tryouts* tryouts_ = nullptr;
  const Lab& lab_;
  double original_bytes_;
  double allowed_share_ = 1;  // of the budget
};

}  // namespace ort_runner
