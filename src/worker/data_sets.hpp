#pragma once

#include <vector>

#include "engine/engine.hpp"

namespace ort_runner {

// The inputs that a worker holds: one set of them, or several that take turns.
class DataSets {
 public:
  using Recipes = std::vector<InputRecipe>;
  using Names = std::vector<std::string>;

  // A session that was bound to the old data must be bound again.
  void make(const std::vector<Recipes>& sets);

  std::size_t size() const { return sets_.size(); }
  std::span<const std::vector<NamedTensor>> all() const { return sets_; }

  // Both are about the first set.
  std::vector<std::string> hashes() const;
  void save(const std::string& path) const;

  void bind(std::size_t set, Session& session, const Names& outputs);

  // Runs each set once. The first one's outputs are saved if there is a path.
  std::vector<OutputFault> inspect_outputs(Session& session, const Names& outputs,
                                           const std::optional<std::string>& save_path);

 private:
  std::vector<std::vector<NamedTensor>> sets_ = std::vector<std::vector<NamedTensor>>(1);
};

}  // namespace ort_runner
