#pragma once

#include "model/editing/stored_model.hpp"

namespace ort_runner {

// A converted model holds one value in several forms: as a node made it (the root), and then
// quantised, dequantised or cast. This groups its tensors that way.
class Forms {
 public:
  // A Cast or a quantisation that the reference has too is a node like any other.
  Forms(const StoredModel& candidate, const StoredModel& reference);

  bool only_changes_form(const StoredNode& node) const { return changers_.contains(&node); }

  std::string root_of(const std::string& tensor) const;

  // The root comes first, and each form after the one that it is made from.
  Words of(const std::string& root) const;

  // The nodes that compute with any form of it.
  std::vector<const StoredNode*> users_of(const std::string& root) const;

  // The scale and zero point of a root that holds quantised numbers; empty for any other.
  Words quantisation_of(const std::string& root) const;

 private:
  void find_quantisations();

  const StoredModel& model_;
  std::unordered_set<const StoredNode*> changers_;
  std::unordered_map<std::string, std::string> roots_;
  std::unordered_map<std::string, Words> derived_;
  std::unordered_map<std::string, Words> quantisations_;
};

inline bool quantises(const StoredNode& node) {
  return node.op == "QuantizeLinear" || node.op == "ms.QuantizeLinear";
}

inline bool dequantises(const StoredNode& node) { return node.op.ends_with("DequantizeLinear"); }

// QLinearConv, QGemm and the like, which read and write quantised numbers.
inline bool is_integer_operator(const StoredNode& node) {
  return contains(node.op, "QLinear") || node.op == "ms.QGemm";
}

}  // namespace ort_runner
