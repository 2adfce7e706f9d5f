#pragma once

namespace ort_runner::os {

// Does not return in a process that remove_after_a_crash() started.
void sweep_if_started_for_that();

}  // namespace ort_runner::os
