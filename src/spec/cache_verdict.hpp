#pragma once

#include "core/loop_check.hpp"
#include "core/signature.hpp"

// What the distances of a cache check show. The worker asks too, to know when to look further.
namespace ort_runner {

enum class CacheFinding : std::uint8_t { kAgrees, kCannotTell, kLogitsDiffer, kStateDiffers };

// How far apart a cached step and a whole pass may be depends on the precision that they ran in.
CacheFinding finding_of(const CacheDistances& distances, Precision precision);

inline bool differs(CacheFinding finding) { return finding >= CacheFinding::kLogitsDiffer; }

}  // namespace ort_runner
