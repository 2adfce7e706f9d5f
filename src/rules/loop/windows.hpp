#pragma once

#include <optional>

#include "rules/inference.hpp"

namespace ort_runner {

struct SlidingWindow {
  std::string node;
  std::int64_t stride = 1;
  std::int64_t unread = 0;  // samples after the last whole window
};

// The first layer that runs, if that slides a window along one axis. `inference` must have run.
std::optional<SlidingWindow> first_window(const Graph& graph, const Inference& inference);

}  // namespace ort_runner
