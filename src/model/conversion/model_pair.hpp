#pragma once

#include <set>

#include "model/conversion/conversion.hpp"
#include "model/conversion/tensor_match.hpp"

namespace ort_runner {

// A matched tensor of the reference.
struct Cut {
  std::string root;                 // in the candidate
  std::optional<std::size_t> unit;  // that makes it; none for an input, or an unchanged node
  std::vector<std::size_t> readers;
  // The dequantised form, if float nodes get no other. In QDQ, one converted neighbour is enough to
  // round a tensor for all that read it.
  std::string rounded;
};

// A model and its conversion, cut at the matched tensors.
class ModelPair {
 public:
  // Both must outlive it.
  ModelPair(const StoredModel& original, const StoredModel& converted);

  // The largest finite magnitude in one of the reference's float32 constants.
  double largest_of_weight(const std::string& name) const;

  const StoredModel& reference;
  const StoredModel& candidate;
  const TensorMatch match;
  Conversion conversion;
  std::unordered_map<std::string, Cut> cuts;

 private:
  void find_units();
  Cut cut_at(const std::string& tensor) const;
  void add_node(const StoredNode& node, const Words& tensors,
                std::vector<const StoredNode*>& unchanged);
  bool is_changed(const std::string& tensor, const Region& ours, const Region& theirs) const;
  bool lies_between_roundings(const std::string& tensor, const Region& theirs) const;
  bool keeps_float_weight(const StoredNode& node, const Region& theirs) const;
  void list_spared(const std::vector<const StoredNode*>& unchanged);
  std::optional<std::size_t> leader_of(const StoredNode& node, bool is_only_float16) const;
  void list_node(const StoredNode& node, ConvertedUnit& unit) const;

  // Tensors that are rounded between two float nodes. That counts against the one that makes them.
  std::set<std::string> rounded_alone_;
};

}  // namespace ort_runner
