#pragma once

#include <deque>

#include "inputs/loop/links.hpp"
#include "inputs/loop/prompt_plan.hpp"
#include "spec/wiring.hpp"

namespace ort_runner {

// All of a generation that does not depend on its lengths.
struct WiredDecoder {
  Wiring wiring;
  std::vector<Link> states;  // of the last stage
  DataNeeds needs;
  std::vector<bool> can_share;  // by slot, of those that the last stage updates
  std::optional<Stated<std::int64_t>> encoder_context;
  Words guesses;
};

// There is a graph for each of the set's stages.
WiredDecoder wire_decoder(const ModelSet& models, const std::deque<StageGraph>& graphs,
                          const Case& measured);

}  // namespace ort_runner
