#pragma once

#include "experiment/optimize/field.hpp"
#include "experiment/optimize/recipes.hpp"

namespace ort_runner {

// Tries the copies that suit each stage, and leaves out those whose like has shown no promise.
// With several stages, each is tried by itself, and then the best of them together.
void try_whole_copies(const Plan& original, const Target& target, Workshop& workshop,
                      CandidateField& field);

// Tries combinations of what was tried for single stages, the cheapest first.
void try_stages_together(const Mix& unchanged, CandidateField& field);

}  // namespace ort_runner
