#pragma once

#include "core/tensor.hpp"
#include "model/editing/weight_file.hpp"

namespace ort_runner {

// Makes an ONNX model of nodes from other models and of new ones, given in any order.
class ModelWriter {
 public:
  using Rename = std::function<std::string(const std::string&)>;

  // It gets the newest of their opsets, and the functions of all.
  ModelWriter(WeightFile& weights, std::vector<const StoredModel*> sources);

  void copy_node(const StoredModel& model, const StoredNode& node, const Rename& input,
                 const Rename& output);
  void copy_constant(const StoredModel& model, const std::string& name, const std::string& as);

  // Each returns the name of what it makes. `attributes` come from the functions below.
  std::string add_node(std::string_view op, Words inputs, std::string output,
                       std::string_view attributes = "");
  std::string add_integers(std::string name, const Shape& values);

  static std::string integer_attribute(std::string_view name, std::int64_t value);
  static std::string cast_to(ElementType type);

  void add_input(const StoredModel::Port& port);
  void add_output(const StoredModel::Port& port);
  void add_output(std::string_view name, ElementType type);

  // An If, whose outputs become this model's. Both branches must have the same ones.
  void add_fork(const std::string& condition, ModelWriter if_false, ModelWriter if_true);

  std::string bytes() const;

 private:
  std::string graph_without_outputs() const;
  std::string as_branch(std::string_view name) const;
  std::string with_own_subgraphs(const StoredModel& model, std::string_view attribute,
                                 const KeyValues& renamed);
  std::string_view attribute_that_became_input(const StoredModel& model,
                                               const StoredNode& node) const;
  void add(StoredNode wiring, std::string rest);

  WeightFile& weights_;
  std::vector<const StoredModel*> sources_;
  std::map<std::string, std::int64_t> opsets_;
  std::vector<StoredNode> wiring_;
  Words nodes_;          // encoded, in the same order
  Words outputs_;        // as ValueInfoProtos
  KeyValues constants_;  // as TensorProtos without their names
  std::unordered_set<std::string> node_names_;
  std::string graph_;  // its other fields
};

}  // namespace ort_runner
