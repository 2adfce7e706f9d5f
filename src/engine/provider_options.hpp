#pragma once

#include <cstdint>

#include "core/case.hpp"

namespace ort_runner {

// The user's provider options, and a value wherever the provider's own default would mislead.
KeyValues provider_options_with_defaults(const SessionSettings& settings, std::int64_t usable_cpus);

// NNAPI takes bit flags in place of options.
std::uint32_t nnapi_flags(const KeyValues& options);

}  // namespace ort_runner
