#include "rules/loop/flow.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kMoves =
    "Identity Cast CastLike Reshape Flatten Squeeze Unsqueeze Transpose Expand Tile Slice Split "
    "Gather GatherElements GatherND Pad QuantizeLinear DequantizeLinear ms.QuantizeLinear "
    "ms.DequantizeLinear SplitToSequence SequenceAt Optional OptionalGetElement Dropout";

bool reads_only_shape(const Node& node, std::size_t position) {
  return is_one_of(node.op, "Shape Size RandomNormalLike RandomUniformLike EyeLike") ||
         (node.op == "CastLike" && position == 1);
}

}  // namespace

bool is_layer(std::string_view op) {
  return std::ranges::any_of(
      std::array{"MatMul", "Gemm", "Conv", "Attention", "LSTM", "GRU", "RNN", "Einsum"},
      [&](const char* part) { return contains(op, part); });
}

Flow::Flow(const Graph& graph)
    : graph_(graph),
      uses_(graph.value_count),
      producers_(graph.value_count, graph.nodes.size()),
      is_measured_(graph.value_count),
      layers_after_(graph.value_count, kUnreached) {
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    is_move_.push_back(is_one_of(node.op, kMoves));
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
      const ValueId input = node.inputs[position];
      if (input == kNoValue) continue;
      if (reads_only_shape(node, position)) {
        is_measured_[input] = true;
      } else {
        uses_[input].push_back({index, position});
      }
    }
    for (const ValueId output : node.outputs) {
      if (output != kNoValue) producers_[output] = index;
    }
  }
  count_layers();
}

void Flow::count_layers() {
  for (const auto& [name, value] : graph_.outputs) layers_after_[value] = 0;
  for (std::size_t index = graph_.nodes.size(); index-- > 0;) {
    const Node& node = graph_.nodes[index];
    const std::int32_t own = is_layer(node.op) ? 1 : 0;
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
      if (node.inputs[position] == kNoValue || reads_only_shape(node, position)) continue;
      std::int32_t& most = layers_after_[node.inputs[position]];
      for (const ValueId result : results({index, position})) {
        if (layers_after_[result] != kUnreached) most = std::max(most, layers_after_[result] + own);
      }
    }
  }
}

const Node* Flow::producer(ValueId value) const {
  const bool is_made = value != kNoValue && producers_[value] < graph_.nodes.size();
  return is_made ? &graph_.nodes[producers_[value]] : nullptr;
}

std::span<const Operand> Flow::uses(ValueId value) const {
  return value == kNoValue ? std::span<const Operand>() : uses_[value];
}

std::vector<ValueId> Flow::results(const Operand& operand) const {
  const Node& user = node(operand);
  std::vector<ValueId> outputs;
  if (user.op == "If" && operand.position > 0 && !user.outputs.empty()) {
    outputs = {user.outputs[(operand.position - 1) % user.outputs.size()]};
  } else {
    outputs = user.outputs;
  }
  std::erase(outputs, kNoValue);
  return outputs;
}

bool Flow::moves(const Operand& operand) const {
  return operand.position == 0 ? is_move_[operand.node] : node(operand).op == "If";
}

std::vector<ValueId> Flow::sources(ValueId value) const {
  std::vector<ValueId> found{value};
  std::set<ValueId> seen{kNoValue, value};
  for (std::size_t next = 0; next < found.size(); ++next) {
    const ValueId made = found[next];
    const Node* maker = producer(made);
    for (std::size_t position = 0; maker != nullptr && position < maker->inputs.size();
         ++position) {
      const Operand operand{producers_[made], position};
      if (maker->op != "Concat" && !moves(operand)) continue;
      if (maker->op == "If" && std::ranges::count(results(operand), made) == 0) continue;
      if (seen.insert(maker->inputs[position]).second) found.push_back(maker->inputs[position]);
    }
  }
  return found;
}

std::vector<std::int32_t> Flow::distances(std::span<const ValueId> starts) const {
  std::vector<std::int32_t> distance(graph_.value_count, kUnreached);
  std::deque<std::pair<ValueId, std::int32_t>> waiting;
  for (const ValueId start : starts) waiting.emplace_back(start, 0);
  while (!waiting.empty()) {
    const auto [value, steps] = waiting.front();
    waiting.pop_front();
    if (value == kNoValue || distance[value] != kUnreached) continue;
    distance[value] = steps;
    for (const Operand& use : uses(value)) {
      const bool is_free = moves(use) || node(use).op == "Concat";
      for (const ValueId result : results(use)) {
        waiting.emplace(is_free ? waiting.begin() : waiting.end(), result,
                        is_free ? steps : steps + 1);
      }
    }
  }
  return distance;
}

bool Flow::reaches(ValueId start, ValueId end) const {
  if (start == end || producer(end) == nullptr) return start == end;
  std::vector<ValueId> waiting{start};
  std::set<ValueId> seen;
  while (!waiting.empty()) {
    const ValueId value = waiting.back();
    waiting.pop_back();
    for (const Operand& use : uses(value)) {
      if (use.node > producers_[end]) break;
      for (const ValueId result : results(use)) {
        if (result == end) return true;
        if (seen.insert(result).second) waiting.push_back(result);
      }
    }
  }
  return false;
}

}  // namespace ort_runner
