#pragma once

#include "core/case.hpp"
#include "engine/ort_library.hpp"

namespace ort_runner {

// Adds the chosen provider to the options, and returns the provider options as they were passed.
// Throws if it cannot: the runtime would quietly go on with the CPU.
KeyValues append_provider(const OrtLibrary& ort, OrtEnv* env, const SessionSettings& settings,
                          OrtSessionOptions* options);

}  // namespace ort_runner
