#pragma once

#include <vector>

#include "experiment/lab.hpp"
#include "result/result.hpp"

namespace ort_runner {

// Loads the case's runtime in a worker. Throws if it cannot be used.
RuntimeInfo probe_runtime(const Case& settings, const Lab& lab);

// Runs a tiny model on each provider, each in a process of its own, since one may crash or hang.
// The case's own provider gets its options and plugin.
std::vector<ProviderResult> probe_providers(const Case& settings, const Lab& lab);

}  // namespace ort_runner
