#include "rules/sizing.hpp"

#include <array>
#include <set>

namespace ort_runner {
namespace {

bool sets_a_shape(const Node& node, std::size_t position) {
  constexpr std::array kByPosition{
      "Range ConstantOfShape BlackmanWindow HammingWindow HannWindow",
      "Range Slice Expand Tile TopK Resize Upsample Pad OneHot CenterCropPad AffineGrid DFT STFT",
      "Range Slice Resize", "Resize STFT", "Slice"};
  return position < kByPosition.size() && is_one_of(node.op, kByPosition.at(position));
}

}  // namespace

std::vector<Operand> sizing_operands(const Flow& flow, ValueId value) {
  std::vector<Operand> found;
  std::vector<ValueId> waiting{value};
  std::set<ValueId> seen;
  while (!waiting.empty()) {
    const ValueId next = waiting.back();
    waiting.pop_back();
    for (const Operand& use : flow.uses(next)) {
      const Node& node = flow.node(use);
      if (is_layer(node.op)) continue;
      if (sets_a_shape(node, use.position)) {
        found.push_back(use);
        continue;
      }
      for (const ValueId result : flow.results(use)) {
        if (seen.insert(result).second) waiting.push_back(result);
      }
    }
  }
  return found;
}

}  // namespace ort_runner
