#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "spec/case.hpp"

namespace ort_runner {

// NNAPI takes bit flags in place of options.
std::uint32_t nnapi_flags(const KeyValues& options);

// Why NNAPI would run on the CPU although the options rule that out: a line with the cause, then
// advice. Told to use no CPU where there is nothing else, the runtime lets Android choose.
std::optional<std::string> nnapi_problem(const KeyValues& options);

}  // namespace ort_runner
