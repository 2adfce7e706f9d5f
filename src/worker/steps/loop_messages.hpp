#pragma once

#include "core/readings.hpp"
#include "engine/messages.hpp"
#include "spec/wiring.hpp"

// The parts of the protocol that are about loops.
namespace ort_runner {

ORT_RUNNER_MESSAGE(Wire, input, feed, source, slot, type, shape, seen, unseen, fills_from_end)
ORT_RUNNER_MESSAGE(Slot, type, zeros, growing_axis, is_state, is_shared, has_no_bound)
ORT_RUNNER_MESSAGE(Tap, output, slot, is_first_only)
ORT_RUNNER_MESSAGE(WiredStage, role, inputs, taps, logits)
ORT_RUNNER_MESSAGE(Wiring, stages, slots, prompt, new_tokens, tokens_per_call)
ORT_RUNNER_MESSAGE(GenerationCheck, tokens, cache_bytes, why_not_checked, error, context_effect,
                   state_error, arena_peaks)

}  // namespace ort_runner
