#pragma once

#include "inputs/loop/decoder_wiring.hpp"

// A generation's wiring while it is being worked out.
namespace ort_runner {

struct StageDraft {
  const StageGraph& graph;
  const std::string& name;
  WiredStage& wired;
  Indices free;        // the inputs that have no wire yet
  Indices of_tokens;   // those that bring the tokens, or their vectors
  Indices of_encoder;  // those that bring what an encoder made
  std::vector<Link> states;
  std::vector<std::int32_t> activations;  // by value, what was computed from the tokens
  bool takes_one_token = false;

  void set(std::size_t input, Wire wire) {
    wired.inputs[input] = std::move(wire);
    std::erase(free, input);
  }

  Indices free_floats() const {
    Indices floats = free;
    std::erase_if(floats, [&](std::size_t input) { return !holds_floats(graph.inputs()[input]); });
    return floats;
  }
};

struct WiringDraft {
  const Case& measured;
  WiredDecoder result;
  std::deque<StageDraft> stages;
  // Null where the model has no such stage. The last stage is always a decoder.
  StageDraft* encoder = nullptr;
  StageDraft* embedding = nullptr;
  StageDraft* first_decoder = nullptr;
  std::optional<ValueInfo> encoder_mask;
  bool follows_encoder = false;

  StageDraft& last() { return stages.back(); }
};

}  // namespace ort_runner
