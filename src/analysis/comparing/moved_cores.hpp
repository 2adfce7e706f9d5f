#pragma once

#include "analysis/statistics/ratio.hpp"

// What can still be told from two saved runs between which a hypervisor moved the CPUs. Threads
// that lie further apart wait longer for each other, at most in proportion. One thread does not.
namespace ort_runner {

bool have_cores_moved(const Run& baseline, const Run& rival);

// Whether both were also timed on one thread, and differ in nothing but the model.
bool does_one_thread_tell(const Run& baseline, const Run& rival);

// From the ratio of their wall times to one that the move has no part in.
Ratio allowing_for_moved_cores(Ratio ratio, const Run& baseline, const Run& rival, double alpha);

}  // namespace ort_runner
