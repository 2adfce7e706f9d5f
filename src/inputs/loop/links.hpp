#pragma once

#include "inputs/loop/stage_graph.hpp"
#include "rules/loop/carriers.hpp"

// Outputs that feed inputs which they do not depend on: in another file, or in another branch.
namespace ort_runner {

struct Link {
  std::size_t output = 0;
  std::size_t input = 0;
  std::string reason;
  bool is_guess = false;
  bool is_first_only = false;
  std::optional<Trail> trail;  // from the input to the output
  bool overrules_graph = false;
};

using Indices = std::vector<std::size_t>;

Indices all_positions(const std::vector<ValueInfo>& values);

// Some inputs or outputs of a stage.
struct Ends {
  const StageGraph& stage;
  Indices positions;
};

// By their shapes where those tell, and else by names and order.
std::vector<Link> link_by_shape(const Ends& outputs, const Ends& inputs);

// For two exports of one network: each output goes to the input that attention reads in its place.
// Falls back on link_by_shape().
std::vector<Link> link_by_use(const Ends& outputs, const Ends& inputs);

}  // namespace ort_runner
