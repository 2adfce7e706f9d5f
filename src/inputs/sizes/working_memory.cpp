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

double tensor_bytes(const Facts& facts) {
  const Quantity count = facts.count();
  return count.is_known() ? count.value * kBytesPerElement : 0;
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

  double held = 0;
  for (const auto& [name, value] : graph.inputs) held += tensor_bytes(inference.facts()[value]);
  double peak = held;
  std::vector<double> freed_after(end + 1);
  for (std::size_t at = 0; at < end; ++at) {
    const Node& node = graph.nodes[at];
    for (const ValueId output : node.outputs) {
      if (output == kNoValue || inference.runs(node) == false) continue;
      const double bytes = tensor_bytes(inference.facts()[output]);
      held += bytes;
      freed_after[std::max(last_use[output], at)] += bytes;
    }
    peak = std::max(peak, held);
    held -= freed_after[at];
  }
  return peak;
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
