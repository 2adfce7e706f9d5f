#pragma once

#include "inputs/loop/links.hpp"
#include "spec/case.hpp"
#include "spec/wiring.hpp"

// The shape that each state starts with, and how it grows.
namespace ort_runner {

// The axis of the link's input that each call lengthens, or would if nothing were cut off.
std::optional<std::size_t> lengthened_axis(const StageGraph& stage, const Link& link);

// A slot for each link. `sketched` has the other inputs as they are in a call. Refuses a flag that
// sets a state to anything but zeros, and adds to `guesses` where a size is one.
std::vector<Slot> state_slots(const StageGraph& stage, const std::vector<Link>& links,
                              std::vector<InputSketch> sketched, const InputSettings& settings,
                              const LoopFacts& facts, Words& guesses);

// Refuses state that would not fit in memory once it holds this many tokens.
void check_state_size(const std::vector<Slot>& slots, std::int64_t tokens,
                      std::uint64_t available_bytes);

// Whether one buffer can be both the link's input and its output.
bool can_share_buffer(const StageGraph& stage, const Link& link);

}  // namespace ort_runner
