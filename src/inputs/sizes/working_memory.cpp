#include "inputs/sizes/working_memory.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/tensor.hpp"

namespace ort_runner {
namespace {

// The forward pass knows no types, and a runtime computes most of the narrower ones as float.
constexpr double kBytesPerElement = 4;
// A runtime holds a packed copy of each weight, at least while it loads.
constexpr double kCopiesOfWeights = 2;
// An arena grows by doubling, its memory pattern takes one more block, and kernels need scratch.
constexpr double kRuntimeOverhead = 4;
constexpr double kLeastRoomBytes = 16 << 20;
constexpr double kMostRoomBytes = 2.0 * (1 << 30);

// What a value is taken to hold.
struct Extent {
  double elements = 0;
  double length = 0;   // of its longest axis that depends on an open one
  bool grows = false;  // with some open axis
};

Extent extent_of(const Facts& facts) {
  const Quantity count = facts.count();
  Extent extent{.elements = count.is_known() ? count.value : 0, .grows = count.variables != 0};
  for (const Quantity& size : facts.shape.value_or(Quantities())) {
    if (size.variables != 0 && size.is_known()) extent.length = std::max(extent.length, size.value);
  }
  return extent;
}

// Stands in for a size that no rule gives: the largest of the node's inputs that grow.
Extent largest_input(const Node& node, const std::vector<Extent>& extents) {
  Extent largest;
  for (const ValueId input : node.inputs) {
    if (input == kNoValue || !extents[input].grows || is_one_of(node.op, "Shape Size")) continue;
    largest = {std::max(largest.elements, extents[input].elements),
               std::max(largest.length, extents[input].length), true};
  }
  return largest;
}

double known_or(const Quantity& size, double other) { return size.is_known() ? size.value : other; }

// Each head scores every query against every key.
double attention_scores(const NodeView& n, double length) {
  const Facts& query = n.in(0);
  const bool has_head_axis = query.rank() == 4;
  const double heads = n.number(
      "num_heads", n.number("q_num_heads", has_head_axis ? known_or(query.size(1), 1) : 1));
  const double queries = known_or(query.size(has_head_axis ? 2 : 1), length);
  // Without keys, the second input is absent or holds weights.
  const Facts& key = n.in(1);
  const double keys =
      !n.has(1) || key.rank() == 2 ? queries : known_or(key.size(key.rank() == 4 ? 2 : 1), length);
  // A rank of 2 is several sequences packed into one, which is all of them at worst.
  if (query.rank() == 2) return heads * length * length;
  return known_or(query.size(0), 1) * heads * queries * keys;
}

// The elements that a kernel holds only while it runs, where they can far outnumber its results.
double scratch_elements(const NodeView& n, const std::vector<Extent>& extents) {
  const Node& node = n.node();
  const auto length = [&] { return largest_input(node, extents).length; };
  if (node.op.ends_with("Attention") && !node.op.ends_with("LinearAttention"))
    return attention_scores(n, length());
  // Unfused attention whose shapes are lost.
  const auto is_lost = [&](std::size_t i) {
    return n.has(i) && extents[node.inputs[i]].grows && !n.in(i).count().is_known();
  };
  if (is_one_of(node.op, "MatMul Einsum ms.FusedMatMul") && is_lost(0) && is_lost(1))
    return length() * length();
  // These unfold a filter at every position, or compute the gates of every step at once.
  if (node.op == "ConvTranspose")
    return known_or(n.in(0).count() / n.in(0).size(1) * n.in(1).count() / n.in(1).size(0), 0);
  if (node.op == "ConvInteger")
    return known_or(n.result().count() / n.result().size(1) * n.in(1).count() / n.in(1).size(0), 0);
  if (is_one_of(node.op, "LSTM GRU"))
    return known_or(n.in(0).size(0) * n.in(0).size(1) * n.in(1).size(0) * n.in(1).size(1), 0);
  return 0;
}

}  // namespace

double peak_tensor_bytes(const Graph& graph, const Inference& inference) {
  const std::size_t end = graph.nodes.size();
  std::vector<std::size_t> last_use(graph.value_count);
  for (std::size_t at = 0; at < end; ++at) {
    for (const ValueId input : graph.nodes[at].inputs) {
      if (input != kNoValue) last_use[input] = at;
    }
  }
  for (const auto& [name, value] : graph.outputs) last_use[value] = end;

  std::vector<Extent> extents(graph.value_count);
  double held = 0;
  for (const auto& [name, value] : graph.inputs) {
    extents[value] = extent_of(inference.facts()[value]);
    held += extents[value].elements;
  }
  double peak = held;
  std::vector<double> freed_after(end + 1);
  for (std::size_t at = 0; at < end; ++at) {
    const Node& node = graph.nodes[at];
    if (inference.runs(node) != false) {
      for (const ValueId output : node.outputs) {
        if (output == kNoValue) continue;
        const Facts& facts = inference.facts()[output];
        extents[output] =
            facts.count().is_known() ? extent_of(facts) : largest_input(node, extents);
        held += extents[output].elements;
        freed_after[std::max(last_use[output], at)] += extents[output].elements;
      }
      peak = std::max(peak, held + scratch_elements({node, inference.facts()}, extents));
    }
    held -= freed_after[at];
  }
  return peak * kBytesPerElement;
}

double room_for_typical_sizes(const Graph& graph, std::uint64_t available_bytes) {
  auto free = static_cast<double>(available_bytes);
  for (const auto& [value, literal] : graph.constants) {
    if (element_kind(literal.type) == ElementKind::kOther) continue;
    free -=
        kCopiesOfWeights * static_cast<double>(byte_size(literal.type, literal.shape).value_or(0));
  }
  // Weights that seem to leave no room may only be mapped.
  const double least =
      std::clamp(static_cast<double>(available_bytes) / kRuntimeOverhead, 1.0, kLeastRoomBytes);
  const double room = std::clamp(free / kRuntimeOverhead, least, kMostRoomBytes);
  // In whole powers of two, so that two runs on one device seldom choose different sizes.
  return std::exp2(std::floor(std::log2(room)));
}

}  // namespace ort_runner
