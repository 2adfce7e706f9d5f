#pragma once

#include "worker/loop/generation_session.hpp"
#include "worker/workload.hpp"

namespace ort_runner {

// Loads each stage with the request's settings. The session's `loaded` covers them all.
std::unique_ptr<GenerationSession> load_stages(Engine& engine, const LoadRequest& request,
                                               const Workload::Loop& loop,
                                               const MemoryMeter& meter);

}  // namespace ort_runner
