#pragma once

#include "engine/engine.hpp"
#include "engine/ort_library.hpp"

namespace ort_runner {

// Everything but the provider, which must be appended afterwards. Only what the request sets is
// touched, so the rest stays at the runtime's defaults.
OrtHandle<OrtSessionOptions> make_session_options(const OrtLibrary& ort,
                                                  const LoadRequest& request);

}  // namespace ort_runner
