#pragma once

#include "core/warning.hpp"
#include "inputs/loop/stage_graph.hpp"
#include "spec/input_plan.hpp"
#include "spec/model_set.hpp"

// The data sets of a generation: its prompts, and the inputs that stay the same throughout.
namespace ort_runner {

// Tokens that the data sets hold.
struct PromptNeed {
  ValueInfo input;  // under its name in the data sets
  std::int64_t vocabulary = 0;
  std::size_t axis = 0;  // of the tokens
  std::optional<std::int64_t> fixed_length;
  std::optional<Stated<std::int64_t>> start;  // the first token, of a decoder after an encoder
  std::int64_t default_length = 1;
};

struct DataNeed {
  const StageGraph* stage = nullptr;
  ValueInfo input;  // under its name in the data sets
  bool is_mask = false;
  bool follows_prompt = false;  // its last axis is as long as the encoder's tokens
};

struct DataNeeds {
  PromptNeed prompt;
  std::optional<PromptNeed> counted;  // an encoder's tokens
  std::vector<DataNeed> others;
};

InputPlan plan_prompts(const DataNeeds& needs, const Case& measured, std::uint64_t available_bytes,
                       std::vector<Warning>& warnings);

// The most tokens that the input has in any data set.
std::int64_t longest_prompt(const InputPlan& plan, const std::string& input);

}  // namespace ort_runner
