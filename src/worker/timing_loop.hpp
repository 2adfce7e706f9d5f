#pragma once

#include <functional>
#include <span>

#include "worker/steps/call_step.hpp"

namespace ort_runner {

// The same step, once for each thread.
using Callers = std::span<const std::unique_ptr<CallStep>>;

// Times each inference on its own, warm-up included, with the data sets taking turns. Each caller
// gets a thread, the first of them this one, and keeps its last outputs. `when_warm` is called once
// in a warm-up, if possible before each caller's last call, which warms the caches again.
BatchCost run_batch(Callers callers, std::span<const Values> sets, const Batch& batch,
                    SampleBuffer& samples, const std::function<void()>& when_warm = {});

Error iteration_timeout_error(double timeout_s);

}  // namespace ort_runner
