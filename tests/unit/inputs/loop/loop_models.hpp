#pragma once

#include "inputs/loop/loop_plan.hpp"
#include "unit/support/graph_builder.hpp"

// Small models that loop, and their plans.
namespace ort_runner::test {

struct DecoderParts {
  std::string token_axes = "batch, length";
  bool takes_vectors = false;  // from an embedding stage, in place of tokens
  bool has_past = true;
  bool has_encoder = false;
  bool has_head = true;
};

// One layer of attention over 50 tokens, 64 positions and 8 channels. No name gives a role away:
//   a: tokens    b: mask    c: positions    d, e: past keys and values    f: an encoder's output
//   x: logits    y, z: present values and keys
GraphBuilder small_decoder(const DecoderParts& parts = {});

// A filter whose state "s" decays, and is read on to make the result "y".
GraphBuilder smoothing_filter(std::string_view state_axes = "1, 4");

using Stages = std::vector<std::pair<StageRole, GraphBuilder>>;

struct PlannedLoop : LoopPlan {
  std::vector<Warning> warnings;
};

// With 1 MiB of memory. The stages are named "stage0", "stage1"...
PlannedLoop plan_stages(const Stages& stages, const Case& measured);

// "y=s" for each pair.
Words pairs_text(const std::vector<StatePair>& pairs);

}  // namespace ort_runner::test
