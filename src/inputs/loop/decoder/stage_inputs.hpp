#pragma once

#include "inputs/loop/decoder/draft.hpp"

// The inputs that come from a data set, or that the loop makes for each call.
namespace ort_runner {

void wire_encoder_inputs(WiringDraft& draft);

void wire_tokens(WiringDraft& draft, StageDraft& stage);

// All that are still free: masks, positions, lengths, and data that is the same in every call.
void wire_other_inputs(WiringDraft& draft, StageDraft& stage);

}  // namespace ort_runner
