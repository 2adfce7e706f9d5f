#pragma once

#include <cstdint>

#include "spec/case.hpp"

namespace ort_runner {

// The user's provider options, and a value wherever the provider's own default would mislead.
KeyValues provider_options_with_defaults(const SessionSettings& settings, std::int64_t usable_cpus);

}  // namespace ort_runner
