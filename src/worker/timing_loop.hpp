#pragma once

#include <span>

#include "worker/steps/call_step.hpp"

namespace ort_runner {

// The same step, once for each thread.
using Callers = std::span<const std::unique_ptr<CallStep>>;

// Times each inference on its own, warm-up included, with the data sets taking turns. Each caller
// gets a thread, the first of them this one, and keeps its last outputs.
BatchCost run_batch(Callers callers, std::span<const Values> sets, const Batch& batch,
                    SampleBuffer& samples);

Error iteration_timeout_error(double timeout_s);

}  // namespace ort_runner
