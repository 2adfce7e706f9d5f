#pragma once

#include "core/text.hpp"
#include "core/warning.hpp"
#include "inputs/loop/links.hpp"
#include "spec/wiring.hpp"

namespace ort_runner {

inline constexpr std::string_view kNoInput = "none";

// Refuses a --state whose names, types or shapes do not suit. The output may be any of the models',
// and the input is the last one's.
void check_given_states(const KeyValues& given, const std::vector<const ModelInfo*>& models);

// Whether the signature leaves room for state.
bool may_have_state(const ModelInfo& model);

// Each output that is an input's next value, in the order of the inputs. `given` has been checked.
std::vector<Link> pair_state(const StageGraph& stage, const KeyValues& given);

Indices unfed_inputs(const StageGraph& stage, const std::vector<Link>& states);

StatePair named_pair(const Link& link, const StageGraph& from, const StageGraph& to);

// Adds one warning for all the guesses, if there are any. Each is a clause.
void warn_of_guesses(const Words& guesses, std::vector<Warning>& warnings);

// Adds a warning if --state contradicts a pair that the graph shows for certain.
void warn_of_overrides(const StageGraph& stage, const std::vector<Link>& states,
                       std::vector<Warning>& warnings);

// "'y' feeds 'x'"
std::string guess_text(const StatePair& pair);

[[noreturn]] void refuse_for_want_of_state(const ModelInfo& model, std::string_view flag);

}  // namespace ort_runner
