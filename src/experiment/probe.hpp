#pragma once

#include <vector>

#include "render/console.hpp"
#include "result/record.hpp"

namespace ort_runner {

// Loads the case's runtime in a worker. Throws if it cannot be used.
RuntimeInfo probe_runtime(const Case& settings, Console& console);

// Runs a tiny model on each provider, each in a process of its own, since one may crash or hang.
// The case's own provider gets its options and plugin.
std::vector<ProviderStatus> probe_providers(const Case& settings, Console& console);

}  // namespace ort_runner
