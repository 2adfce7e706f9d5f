#pragma once

#include "model/conversion/forms.hpp"

namespace ort_runner {

// The nodes that make a tensor, back to the matched tensors and the constants.
struct Region {
  std::vector<const StoredNode*> nodes;  // those that depend on an input, in order
  Words inputs;                          // matched tensors, by the reference's names
  Words constants;
};

// Which value of a converted model stands for which tensor of its reference. Names decide where
// the graph agrees with them, and the operators decide the rest.
class TensorMatch {
 public:
  TensorMatch(const StoredModel& reference_model, const StoredModel& candidate_model);

  // Each is null if there is no match. A candidate's tensor may be in any form.
  const std::string* root_for(const std::string& reference_tensor) const;
  const std::string* tensor_for(const std::string& candidate_tensor) const;

  // Of a matched tensor of the reference.
  Region reference_region(const std::string& tensor) const;
  Region candidate_region(const std::string& tensor) const;

  const StoredModel& reference;
  const StoredModel& candidate;
  const Forms forms;

 private:
  void link(const std::string& tensor, const std::string& root);
  void unlink(const std::string& tensor);
  void link_ports(std::span<const StoredModel::Port> ours,
                  std::span<const StoredModel::Port> theirs);
  void link_by_names();
  void link_by_operator(const StoredNode& node);
  const StoredNode* end_of_expansion(const StoredNode& original, const StoredNode* first) const;
  void move_past_folded_nodes(std::string tensor);
  bool drop_contradictions();

  std::unordered_map<std::string, std::string> roots_;    // by the reference's tensor
  std::unordered_map<std::string, std::string> tensors_;  // by root
};

// An operator that a converter may fold into the node before it.
bool is_foldable(const StoredNode& node);

}  // namespace ort_runner
