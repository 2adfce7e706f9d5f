#pragma once

#include "result/comparison.hpp"

namespace ort_runner {

enum class Rounds : std::uint8_t { kInterleaved, kSeparate };

// Each rival's first token, decoding and tokens against the baseline's, prompt by prompt.
void add_generation_ratios(Cases& cases, Rounds rounds);

}  // namespace ort_runner
