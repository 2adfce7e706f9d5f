#pragma once

#include "worker/workload.hpp"

namespace ort_runner {

struct LoadedStages {
  std::vector<std::unique_ptr<Session>> sessions;
  LoadResult all;
};

// Loads each stage with the request's settings.
LoadedStages load_stages(Engine& engine, const LoadRequest& request, const Workload::Loop& loop,
                         const MemoryMeter& meter);

}  // namespace ort_runner
