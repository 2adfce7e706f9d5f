#pragma once

#include <set>

#include "inputs/loop/links.hpp"

// State that plain arithmetic updates, which has to be told from a filter's input and output.
namespace ort_runner {

// The inputs and outputs that are left once caches and operators' own states are paired.
struct Unpaired {
  const StageGraph& stage;
  std::set<std::size_t> inputs;
  std::set<std::size_t> outputs;
  std::vector<std::map<std::size_t, Trail>> trails;  // by input, and then by output
};

std::vector<Link> pair_computed_state(const Unpaired& left);

}  // namespace ort_runner
