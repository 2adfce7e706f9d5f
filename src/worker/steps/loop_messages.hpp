#pragma once

#include "core/loop_check.hpp"
#include "engine/messages.hpp"
#include "spec/wiring.hpp"

// The parts of the protocol that are about loops.
namespace ort_runner {

ORT_RUNNER_MESSAGE(Wire, input, feed, source, slot, type, shape, seen, unseen, fills_from_end)
ORT_RUNNER_MESSAGE(Counter, first, step, last, again)
ORT_RUNNER_MESSAGE(Slot, type, zeros, growing_axis, is_state, is_shared, window, counter)
ORT_RUNNER_MESSAGE(Tap, output, slot, is_first_only)
ORT_RUNNER_MESSAGE(WiredStage, role, inputs, taps, logits)
ORT_RUNNER_MESSAGE(TextRules, opening, ends, suppressed, suppressed_at_first)
ORT_RUNNER_MESSAGE(FreeRun, rules, most_tokens, context, transcribes)
ORT_RUNNER_MESSAGE(Wiring, stages, slots, prompt, new_tokens, tokens_per_call, precision, free_run)
ORT_RUNNER_MESSAGE(CacheDistances, error, context_effect, state_error)
ORT_RUNNER_MESSAGE(CacheParting, tokens, agrees_again, passes_part_too)
ORT_RUNNER_MESSAGE(StateCourse, has_changed, longest_at)
ORT_RUNNER_MESSAGE(GenerationCheck, tokens, cache_bytes, why_not_checked, checked_tokens, distances,
                   parting, arena_peaks, states)

}  // namespace ort_runner
