#pragma once

#include "core/signature.hpp"

namespace ort_runner {

// Samples about 4 MiB, and some of every weight. What cannot be read counts as having none.
Denormals find_denormals(const ModelInfo& model);

}  // namespace ort_runner
