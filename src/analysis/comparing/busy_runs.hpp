#pragma once

#include "analysis/comparing/comparison.hpp"
#include "analysis/comparing/score.hpp"

// What can still be told from a run on a busy machine. Its wall time has no bound. Its CPU time is
// at least the time that it would take on a quiet one, and at most a known multiple of that.
namespace ort_runner {

bool was_busy(const Run& run);

// Then load makes them spin for each other, which drowns the model's own time.
bool has_several_threads(const Run& run);

// The most by which load may have multiplied its CPU time.
double most_load_factor(const Run& run);

// The least that a busy run's mean time could be on a quiet machine; empty if nothing tells.
std::optional<double> least_quiet_ms(const Run& run);

// Whether CPU time can stand in for the wall time of whichever of the two was busy.
bool does_cpu_time_tell(const Run& baseline, const Run& rival, Rounds rounds);

// For separate runs: each process's CPU time if the run was busy, and else its p50.
Scores scores_under_load(const Run& run);

// From a ratio of those scores to one whose interval allows for all that the load may have added.
Ratio allowing_for_load(Ratio ratio, const Run& baseline, const Run& rival);

}  // namespace ort_runner
