#pragma once

#include <cstdint>
#include <vector>

#include "core/warning.hpp"
#include "spec/input_plan.hpp"
#include "spec/wiring.hpp"

namespace ort_runner {

struct LoopPlan {
  Wiring wiring;
  InputPlan plan;
};

// For --generate, or for --stream with one model. Throws bad_input (exit 2) that names the cause
// and the cure.
LoopPlan plan_loop(const ModelSet& models, const Case& measured, std::uint64_t available_bytes,
                   std::vector<Warning>& warnings);

struct FoundState {
  std::vector<StatePair> states;
  bool is_guess = false;      // all of them are
  bool takes_tokens = false;  // so --generate suits it, else --stream
};

// For a plain run's note and --list-io. It never throws for want of state, and costs next to
// nothing on a model whose signature rules state out.
FoundState find_state(const ModelInfo& model, const KeyValues& given);

}  // namespace ort_runner
