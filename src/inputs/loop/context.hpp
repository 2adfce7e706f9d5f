#pragma once

#include "inputs/loop/step_inputs.hpp"

// The most tokens that a graph has room for.
namespace ort_runner {

// `sketched` describes a step after kLongPast tokens.
std::optional<Stated<std::int64_t>> decoder_context(const StageGraph& stage,
                                                    const WiredStage& wired,
                                                    const std::vector<InputSketch>& sketched);

std::optional<Stated<std::int64_t>> encoder_context(const StageGraph& stage,
                                                    const TokenInput& tokens);

}  // namespace ort_runner
