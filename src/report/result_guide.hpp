#pragma once

#include <span>
#include <utility>

namespace ort_runner {

// The field guide's lines for what a run measures: each field's path, and its meaning.
std::span<const std::pair<const char*, const char*>> result_fields();

}  // namespace ort_runner
