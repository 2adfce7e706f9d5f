#pragma once

#include <functional>
#include <memory>
#include <span>

#include "engine/engine.hpp"
#include "worker/sample_buffer.hpp"

namespace ort_runner {

// Gives a session the data for an inference, outside the timer.
using BindTurn = std::function<void(Session&, std::int64_t turn)>;

// Times each inference on its own, warm-up included. Each caller gets a thread, the first of them
// this one.
BatchCost run_batch(std::span<const std::unique_ptr<Session>> callers, const Batch& batch,
                    SampleBuffer& samples, const BindTurn& bind_turn = nullptr);

Error iteration_timeout_error(double timeout_s);

}  // namespace ort_runner
