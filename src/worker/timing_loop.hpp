#pragma once

#include <span>

#include "engine/engine.hpp"
#include "worker/sample_buffer.hpp"

namespace ort_runner {

// Times each inference on its own, warm-up included, with the data sets taking turns. Each caller
// gets a thread, the first of them this one, and keeps its last outputs.
BatchCost run_batch(std::span<Caller> callers, std::span<const Values> sets, const Batch& batch,
                    SampleBuffer& samples);

Error iteration_timeout_error(double timeout_s);

}  // namespace ort_runner
