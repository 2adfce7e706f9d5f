#include "rules/loop/windows.hpp"

#include "core/text.hpp"

namespace ort_runner {

std::optional<SlidingWindow> first_window(const Graph& graph, const Inference& inference) {
  for (const Node& node : graph.nodes) {
    const NodeView view(node, inference.facts());
    const bool is_transform = node.op == "STFT";
    if (!is_transform && node.op != "Conv" && !contains(node.op, "MatMul")) continue;
    if (!view.in(0).from_values || inference.runs(node) == false) continue;
    double span = view.has(2) ? view.in(2).size(0).value : view.in(3).scalar().value;
    double rest = view.in(0).size(1).value - span;
    double stride = view.in(1).scalar().value;
    if (!is_transform) {
      // A layer that pads reads every sample anyway.
      const bool pads = view.number("pads", 0, 1) > 0 || view.text("auto_pad").starts_with("SAME");
      if (node.op != "Conv" || view.in(0).rank() != 3 || pads) break;
      span = ((view.in(1).size(2).value - 1) * view.number("dilations", 1)) + 1;
      rest = view.in(0).size(2).value + view.number("pads", 0) - span;
      stride = view.number("strides", 1);
    }
    const bool is_known = rest >= 0 && stride >= 1;
    if (!is_known) break;
    return SlidingWindow{node_text(node), to_integer(stride), to_integer(std::fmod(rest, stride))};
  }
  return std::nullopt;
}

}  // namespace ort_runner
