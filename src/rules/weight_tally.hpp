#pragma once

#include <map>
#include <string_view>

#include "core/signature.hpp"
#include "rules/facts.hpp"

namespace ort_runner {

// What the nodes say about the stored weights: how many parameters they stand for, and what a
// runtime may make of them as it loads.
class WeightTally {
 public:
  explicit WeightTally(const Graph& graph);

  // A node `folds` if all its inputs are constant.
  void add(const NodeView& n, bool folds, Work& work);

 private:
  struct Use {
    std::string_view first_op;
    bool is_tied = false;
    bool is_recounted = false;
  };

  Use* use_of(const NodeView& n, std::size_t input);
  void count_parameters(const NodeView& n, Work& work);

  std::map<ValueId, Use> stored_;
};

}  // namespace ort_runner
