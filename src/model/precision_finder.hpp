#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/signature.hpp"

namespace ort_runner {

// The lowest precision that a model computes its outputs in. What no output depends on does not
// count, nor do a few stray weights among many. Names are kept as hashes, and in any order.
class PrecisionFinder {
 public:
  void add_weight(std::string_view name, ElementType type, const Shape& shape);

  // `target` is the type that a Cast converts to.
  void add_node(std::string_view op_type, std::span<const std::string_view> inputs,
                std::span<const std::string_view> outputs, ElementType target);

  // Of the graph, a subgraph or a function.
  void add_output(std::string_view name);

  Precision lowest(const std::vector<ValueInfo>& inputs);

 private:
  using Name = std::uint64_t;
  using Maker = std::pair<Name, std::size_t>;  // a tensor, and the step that makes it

  struct Weight {
    Precision precision;
    double elements;
  };

  struct Step {
    Precision precision;
    bool only_converts;
    std::vector<Name> inputs;
  };

  std::span<const Maker> makers_of(Name name) const;

  // The weight that this step converts, if that is all it does.
  const Weight* converted_by(const Step& step) const;

  std::unordered_map<Name, Weight> weights_;
  std::vector<Step> steps_;
  std::vector<Maker> makers_;  // sorted by lowest(); scopes can use a name again
  std::vector<Name> outputs_;
};

}  // namespace ort_runner
