#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "analysis/run/profile.hpp"

namespace ort_runner {

// One event of the runtime's trace, with its name escaped for JSON.
std::string escape_event_name(std::string_view event);

// The runtime writes node names into its trace as they are, so a quote in one breaks the JSON.
// Such a trace is rewritten first. Throws if the file is missing, or is still not JSON.
// Only the inferences whose number `is_wanted` are read.
Trace read_trace(const std::string& path, const std::function<bool(std::size_t)>& is_wanted);

}  // namespace ort_runner
