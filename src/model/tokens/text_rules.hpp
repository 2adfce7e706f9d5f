#pragma once

#include "spec/wiring.hpp"

namespace ort_runner {

// It has no opening where no file names the decoder's first token, and no `most_tokens` yet.
FreeRun free_run_of(const ModelSet& models, const Wiring& wiring);

// A converted copy often lies in a folder without the files that hold the rules.
void follow_reference(const FreeRun& reference, FreeRun& own);

// A transcript that does not end is cut here, or at the end of the context.
inline constexpr std::int64_t kMostTranscribedTokens = 512;

}  // namespace ort_runner
