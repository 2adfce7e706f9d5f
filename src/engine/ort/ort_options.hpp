#pragma once

#include "engine/engine.hpp"
#include "engine/ort/ort_library.hpp"

namespace ort_runner {

// Those that the settings come down to, and those that this program needs.
KeyValues config_entries(const LoadRequest& request);

// Absolute. Throws unless the file is a library for this processor.
std::string custom_ops_path(const std::string& library);

// Everything but the provider, which must be appended afterwards. Only what the request sets is
// touched, so the rest stays at the runtime's defaults.
OrtHandle<OrtSessionOptions> make_session_options(const OrtLibrary& ort,
                                                  const LoadRequest& request);

}  // namespace ort_runner
