#pragma once

#include "spec/plan.hpp"

// What to time where no flag names a loop: a generation if the model makes one, and else one call.
namespace ort_runner {

// Plans a generation if the model and the flags call for one. If not, it does as note_one_call().
bool generate_unasked(Plan& plan, const Plan* baseline);

// For a plan of one call: its states, and a note if it has any. Throws for a model of several
// files.
void note_one_call(Plan& plan);

// Whether it generates although no flag asks for that, and one call would be possible too.
bool could_be_one_call(const Plan& plan);

// Rewrites the note of such a case, which was planned as one call after all. `reason` is whole
// sentences.
void explain_one_call(std::string_view reason, Plan& plan);

}  // namespace ort_runner
