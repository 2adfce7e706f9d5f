#pragma once

#include "inputs/loop/decoder/draft.hpp"

// The inputs that an earlier call leaves behind, each in a slot.
namespace ort_runner {

// The last stage's own state. It comes first, so that those slots are in the order of its links.
void link_own_state(WiringDraft& draft);

// The vectors of the tokens, from the embedding stage.
void link_embedding(WiringDraft& draft, StageDraft& decoder);

// The caches that the first decoder hands to the later one.
void link_decoders(WiringDraft& draft);

void link_encoder(WiringDraft& draft, StageDraft& decoder);

}  // namespace ort_runner
