#pragma once

#include <cstdint>
#include <optional>

namespace ort_runner {

// How many processes the kernel has killed for that since it started. Only Linux counts them.
std::optional<std::uint64_t> kills_for_lack_of_memory();

}  // namespace ort_runner
