#include "rules/weight_tally.hpp"

#include <algorithm>
#include <utility>

namespace ort_runner {
namespace {

// An unknown count is none.
double known_elements(const Facts& facts) {
  const Quantity count = facts.count();
  return count.is_known() ? count.value : 0;
}

// The elements that a node of constants makes in a wider type, or beyond those that it is given.
double derived_elements(const NodeView& n) {
  const double made = known_elements(n.result());
  if (n.node().op == "Cast" || n.node().op == "DequantizeLinear") return made;
  double given = 0;
  for (std::size_t i = 0; i < n.input_count(); ++i) {
    if (n.has(i) && !n.in(i).count().is_known()) return 0;
    given += known_elements(n.in(i));
  }
  return std::max(made - given, 0.0);
}

}  // namespace

WeightTally::WeightTally(const Graph& graph) {
  for (const auto& [value, literal] : graph.constants) stored_.try_emplace(value);
}

void WeightTally::add(const NodeView& n, bool folds, Work& work) {
  const std::string& op = n.node().op;
  count_parameters(n, work);
  if (const double made = folds ? derived_elements(n) : 0; made > 0)
    work.derived_elements[op] += made;
  if (op == "Shape" || op == "Size") return;
  for (std::size_t i = 0; i < n.input_count(); ++i) {
    Use* const use = use_of(n, i);
    if (use == nullptr) continue;
    if (use->first_op.empty()) use->first_op = op;
    if (use->first_op != op && !std::exchange(use->is_tied, true))
      work.tied_elements += known_elements(n.in(i));
  }
}

WeightTally::Use* WeightTally::use_of(const NodeView& n, std::size_t input) {
  const auto found = n.has(input) ? stored_.find(n.node().inputs[input]) : stored_.end();
  return found == stored_.end() ? nullptr : &found->second;
}

// Packed weights are more parameters than elements, and their scales and zero points are none.
void WeightTally::count_parameters(const NodeView& n, Work& work) {
  const auto recount = [&](std::size_t input, double parameters) {
    Use* const use = use_of(n, input);
    if (use == nullptr || std::exchange(use->is_recounted, true)) return;
    work.packed_parameters += parameters - known_elements(n.in(input));
  };
  const std::string& op = n.node().op;
  if (op == "ms.MatMulNBits" || op == "ms.MatMulBnb4") {
    recount(1, n.number("K", 0) * n.number("N", 0));
    for (const std::size_t input : {2U, 3U, 4U}) recount(input, 0);
  } else if (op == "DequantizeLinear" && n.number("block_size", 0) > 0) {
    for (const std::size_t input : {1U, 2U}) recount(input, 0);
  }
}

}  // namespace ort_runner
