#pragma once

#include "result/run.hpp"
#include "spec/engines.hpp"

// What a run's memory figures can tell.
namespace ort_runner {

// Whether no inference asks the C library for a large block. Otherwise freed heap piles up from
// call to call, by an amount that differs from process to process.
inline bool runs_in_an_arena(const Case& measured) {
  return engine_named(measured.runtime.engine).has_arena && measured.session.provider == "cpu" &&
         !measured.session.disable_cpu_arena;
}

// Earlier releases read only one call's peak. An arena keeps all that any call touched, so with one
// that is the need too.
inline bool has_only_one_calls_peak(const Run& run) {
  const WorkingSet& working_set = run.memory.working_set;
  return working_set.peak_bytes && !working_set.all_calls_peak_bytes &&
         !runs_in_an_arena(run.config.asked);
}

inline constexpr const char* kOneCallReason =
    "an earlier release read only one call's peak, and without an arena the need can be twice "
    "that. Record it again";

}  // namespace ort_runner
