#pragma once

#include <variant>

#include "rules/inference.hpp"
#include "unit/support/graph_builder.hpp"

namespace ort_runner::test {

// A graph after the forward pass. An input's axis that is named like "n=5" is open and has the size
// 5; such axes get the bits of Quantity::variables in their order. Other open axes have no size.
class Inferred {
 public:
  explicit Inferred(const GraphBuilder& built);

  const Graph& graph() const { return *model_.graph; }
  const Inference& inference() const { return inference_; }

  // Of an input, an output, or a node's result as the builder names it.
  ValueId value(const std::string& name) const;
  const Facts& facts(const std::string& name) const { return inference_.facts()[value(name)]; }

  // "[2, ?, 4]", or "unknown" where even the rank is.
  std::string shape(const std::string& name) const;
  std::string elements(const std::string& name) const;

  // The first size that a node rejects, in words; "" if all fit.
  std::string conflict();

 private:
  ModelInfo model_;
  Inference inference_;
};

// The axes of a float input, or a constant list of integers. "-" leaves an operand out.
using Given = std::variant<const char*, Shape>;

// A graph of one node. Its inputs are named "in0", "in1"..., and its results "out0", "out1"...
GraphBuilder one_node(std::string_view op, const std::vector<Given>& operands,
                      const std::vector<Attribute>& attributes = {}, std::size_t results = 1);

}  // namespace ort_runner::test
