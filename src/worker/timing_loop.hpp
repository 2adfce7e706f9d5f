#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "engine/engine.hpp"
#include "worker/sample_buffer.hpp"

namespace ort_runner {

// Times each inference on its own, warm-up included.
// `before_each` runs outside the timer.
BatchCost run_batch(Session& session, const Batch& batch, SampleBuffer& samples,
                    const std::function<void()>& before_each = nullptr);

Error iteration_timeout_error(double timeout_s);

}  // namespace ort_runner
