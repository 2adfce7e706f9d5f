#pragma once

#include <compare>
#include <span>
#include <vector>

#include "model/graph.hpp"

// Where the elements of each value go. To read only its shape is no use of them.
namespace ort_runner {

// One input of one node.
struct Operand {
  std::size_t node = 0;
  std::size_t position = 0;

  auto operator<=>(const Operand&) const = default;
};

inline constexpr std::int32_t kUnreached = -1;

// Whether the operator multiplies data by weights, or by other data.
bool is_layer(std::string_view op);

class Flow {
 public:
  // The graph must outlive it.
  explicit Flow(const Graph& graph);

  const Graph& graph() const { return graph_; }
  const Node& node(const Operand& operand) const { return graph_.nodes[operand.node]; }
  const Node* producer(ValueId value) const;
  std::span<const Operand> uses(ValueId value) const;
  bool is_measured(ValueId value) const { return is_measured_[value]; }

  // The node's outputs that the operand bears on.
  std::vector<ValueId> results(const Operand& operand) const;

  // Whether the node only selects, rearranges or converts the operand's elements.
  bool moves(const Operand& operand) const;

  // The values that were moved or joined to make this one, itself included.
  std::vector<ValueId> sources(ValueId value) const;

  // By value: the nodes that compute on the shortest way from one of `starts`, or kUnreached.
  std::vector<std::int32_t> distances(std::span<const ValueId> starts) const;

  // Costs only as much as lies between the two.
  bool reaches(ValueId start, ValueId end) const;

  // The most layers with weights on a way from the value to an output, or kUnreached.
  std::int32_t layers_after(ValueId value) const { return layers_after_[value]; }

 private:
  void count_layers();

  const Graph& graph_;
  std::vector<std::vector<Operand>> uses_;
  std::vector<std::size_t> producers_;
  std::vector<bool> is_measured_;
  std::vector<bool> is_move_;  // by node
  std::vector<std::int32_t> layers_after_;
};

}  // namespace ort_runner
