#pragma once

#include <functional>
#include <span>

#include "engine/engine.hpp"
#include "worker/sample_buffer.hpp"

namespace ort_runner {

// What a batch with parts, or with an audio output, does outside the timer.
struct BatchHooks {
  std::function<void(std::size_t slot)> put_parts_at;
  std::function<std::optional<Shape>(Value)> shape_of;
};

// Times each inference on its own, warm-up included, with the data sets taking turns. Each caller
// gets a thread, the first of them this one, and keeps its last outputs.
BatchCost run_batch(std::span<Caller> callers, std::span<const Values> sets, const Batch& batch,
                    SampleBuffer& samples, const BatchHooks& hooks = {});

Error iteration_timeout_error(double timeout_s);

}  // namespace ort_runner
