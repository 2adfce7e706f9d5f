#pragma once

#include <algorithm>
#include <span>

#include "core/warning.hpp"

namespace ort_runner {

// The case that was running then has failed, but a conclusion must not put that down to its model.
inline bool was_stopped_by_a_file(std::span<const Warning> warnings) {
  return std::ranges::any_of(warnings,
                             [](const Warning& one) { return one.code.is("file_changed"); });
}

inline constexpr const char* kStoppedByAFile =
    "A model or data file changed during the run, which stopped it early.";

}  // namespace ort_runner
