#pragma once

#include "experiment/optimize/unit_worth.hpp"

namespace ort_runner {

// Improves on whole copies by giving nodes back, to float or to a safer copy.
class LayerMixing {
 public:
  LayerMixing(CandidateField& field, const Plan& timed, Workshop& workshop, Tryouts& tryouts,
              const Lab& lab)
      : field_(field), timed_(timed), workshop_(workshop), tryouts_(tryouts), lab_(lab) {}

  // It can run again once the budget has shrunk, and then weighs no copy twice.
  void run(bool in_bytes);

 private:
  std::vector<std::size_t> whole_copies() const;
  std::optional<std::size_t> next_seed(const std::vector<std::size_t>& done, bool in_bytes) const;
  std::optional<std::size_t> safer_than(std::size_t seed, bool in_bytes);
  void improve(std::size_t seed, bool in_bytes);

  CandidateField& field_;
  const Plan& timed_;
  Workshop& workshop_;
  Tryouts& tryouts_;
  const Lab& lab_;
  std::map<std::pair<std::size_t, bool>, WeighedUnits> weighed_;
};

}  // namespace ort_runner
