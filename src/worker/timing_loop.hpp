#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "engine/engine.hpp"
#include "worker/sample_buffer.hpp"

namespace ort_runner {

// Inferences that run back to back. Together they must fit in the SampleBuffer.
struct Batch {
  std::int64_t warmup = 0;
  std::int64_t iterations = 0;
  std::optional<double> duration_s;  // ends the iterations early; counted from the warm-up's end
  double timeout_s = 0;              // for one inference; 0 for none
};

// Both are counted from the warm-up's end.
struct BatchCost {
  double seconds = 0;
  double cpu_seconds = 0;
};

// Times each inference on its own, warm-up included.
// `before_each` runs outside the timer.
BatchCost run_batch(Session& session, const Batch& batch, SampleBuffer& samples,
                    const std::function<void()>& before_each = nullptr);

Error iteration_timeout_error(double timeout_s);

}  // namespace ort_runner
