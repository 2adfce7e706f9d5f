#pragma once

#include "analysis/optimize/ladder.hpp"
#include "experiment/optimize/field.hpp"

namespace ort_runner {

// The converted units of a candidate's stages, one stage after another.
struct WeighedUnits {
  struct Unit {
    std::size_t stage = 0;
    const ConvertedUnit* unit = nullptr;
  };

  // The candidate with these units given back: to `safer`'s copies, or else to float.
  Mix mix_without(const std::vector<std::size_t>& gone, const Mix* safer = nullptr) const;

  Mix whole;
  std::vector<Unit> units;
  std::vector<UnitWorth> worths;
};

// Measures what each unit harms, and what it saves. `timed` is the plan of the original's timed
// runs. Throws as the workshop and the tryouts do.
WeighedUnits weigh_units(const CandidateField& field, std::size_t place, bool in_bytes,
                         const Plan& timed, Workshop& workshop, Tryouts& tryouts, const Lab& lab);

}  // namespace ort_runner
