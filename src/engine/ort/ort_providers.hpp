#pragma once

#include <set>

#include "engine/engine.hpp"
#include "engine/ort/ort_library.hpp"
#include "engine/providers/placement_log.hpp"

namespace ort_runner {

struct OrtEnvironment {
  OrtHandle<OrtEnv> handle;
  std::set<std::string> plugins;  // by provider; the runtime refuses to register one twice
};

// Throws if it cannot: the runtime would quietly go on with the CPU.
ProviderChoice append_provider(const OrtLibrary& ort, OrtEnvironment& environment,
                               const LoadRequest& request, OrtSessionOptions* options);

// Of a session that was told to record them, from version 1.24 on.
std::vector<AssignedPart> assigned_parts(const OrtLibrary& ort, const OrtSession* session);

}  // namespace ort_runner
