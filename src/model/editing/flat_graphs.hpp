#pragma once

#include <deque>

#include "model/editing/model_writer.hpp"

namespace ort_runner {

// A file as graphs whose nodes can be edited one by one: its main graph, or else one for each
// branch of its fork. A merged decoder's branch for the prompt comes first.
class FlatGraphs {
 public:
  // Throws Error if the file cannot be read, and Malformed.
  explicit FlatGraphs(const std::string& path);

  // Leaves the fork as one node.
  void keep_whole() { branches_.clear(); }

  std::size_t size() const { return std::max<std::size_t>(branches_.size(), 1); }
  const StoredModel& operator[](std::size_t graph) const {
    return branches_.empty() ? whole_ : branches_[graph];
  }

  // A model with this one's inputs and fork. `write` gives each graph its nodes and its outputs,
  // which may come from `others` too.
  using Write = std::function<void(std::size_t graph, ModelWriter&)>;
  std::string rewritten(WeightFile& weights, const Write& write,
                        std::vector<const StoredModel*> others = {}) const;

 private:
  std::string copy_condition(ModelWriter& writer) const;

  StoredModel whole_;
  std::deque<StoredModel> branches_;
};

}  // namespace ort_runner
