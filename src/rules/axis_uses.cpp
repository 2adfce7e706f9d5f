#include "rules/axis_uses.hpp"

#include <algorithm>
#include <bit>

#include "rules/rule_index.hpp"

namespace ort_runner {
namespace {

using enum AxisUse;

constexpr double kSmallestPatch = 8;

// What a rule sees and does.
class Claims : public NodeView {
 public:
  Claims(const Node& viewed, const Inference& inference, std::uint64_t leading, AxisUsages& usages)
      : NodeView(viewed, inference.facts()), leading_(leading), usages_(usages) {}

  void claim(const Quantity& size, AxisUse use) {
    // A batch that was folded into another axis is still a batch.
    const std::uint64_t bits =
        std::has_single_bit(size.variables) ? size.variables : size.variables & ~leading_;
    for (std::uint64_t rest = bits; rest != 0; rest &= rest - 1) {
      AxisUse& held = usages_.at(std::countr_zero(rest)).use;
      // A lookup cannot tell [batch, time] from [time, batch].
      if (held == kNone || (held == kLookup && use == kBatch)) held = use;
    }
  }

  // Only an axis's very size counts: one that a Reshape works out also depends on the batch.
  void mix(const Quantity& size) {
    if (size.slot >= 0 && std::has_single_bit(size.variables)) {
      usages_.at(std::countr_zero(size.variables)).is_mixed = true;
    }
  }

 private:
  std::uint64_t leading_;
  AxisUsages& usages_;
};

void window(Claims& c) {
  Quantities open;
  for (std::size_t axis = 2; axis < c.in(0).rank(); ++axis) {
    if ((*c.in(0).shape)[axis].variables != 0) open.push_back((*c.in(0).shape)[axis]);
  }
  AxisUse use = open.size() == 1 ? kWindow : kVolume;
  const double stride = std::min(c.number("strides", 1, 0), c.number("strides", 1, 1));
  if (open.size() == 2) use = stride >= kSmallestPatch ? kPatches : kPlane;
  for (const Quantity& size : open) c.claim(size, use);
}

void recurrent(Claims& c) {
  const bool batch_first = c.number("layout", 0) != 0;
  c.claim(c.in(0).size(batch_first ? 1 : 0), kSteps);
  if (const Quantity batch = c.in(0).size(batch_first ? 0 : 1); batch.slot >= 0) {
    c.claim(batch, kBatch);
  }
}

void each_step(Claims& c) {
  if (c.in(0).rank() == 3) c.claim(c.in(0).size(1), kSteps);
  c.mix(c.in(0).size(-1));
}

void look_up(Claims& c, const Facts& table, const Facts& indices) {
  if (!table.from_values && table.rank() == 2 && indices.from_values && indices.rank() > 1) {
    c.claim(indices.size(1), kLookup);
  }
}

void attention(Claims& c, std::size_t past, double past_axis) {
  c.claim(c.in(past).size(past_axis), kCache);
  c.claim(c.in(0).size(-2), kSteps);
}

void append(Claims& c) {
  const Facts& old = c.in(0);
  const bool has_heads = old.rank() >= 4 && old.size(-1).variables == 0;
  if (has_heads && old.axis(c.number("axis", 0)) == old.axis(-2) && old.size(-2).slot >= 0 &&
      c.in(1).from_values && c.in(1).size(-2).variables != old.size(-2).variables) {
    c.claim(old.size(-2), kCache);
  }
}

constexpr auto kAxisClaims = std::to_array<Rule<void(Claims&)>>({
    {"Conv ConvInteger QLinearConv ConvTranspose ms.FusedConv MaxPool AveragePool LpPool", window},
    {"STFT", [](Claims& c) { c.claim(c.in(0).size(1), kWindow); }},
    {"$Item",
     [](Claims& c) {
       // A Scan over hops of a signal has an axis that the input lacks.
       const Quantity steps = c.in(0).size(c.number("axis", 0));
       c.claim(steps, steps.slot >= 0 ? kSteps : kWindow);
     }},
    {"LSTM GRU RNN ms.DynamicQuantizeLSTM", recurrent},
    {"MatMul MatMulInteger QLinearMatMul ms.FusedMatMul ms.DynamicQuantizeMatMul "
     "ms.MatMulIntegerToFloat ms.MatMulNBits ms.MatMulBnb4",
     each_step},
    {"Softmax LogSoftmax", [](Claims& c) { c.mix(c.in(0).size(c.number("axis", -1))); }},
    {"Gather ms.GatherBlockQuantized", [](Claims& c) { look_up(c, c.in(0), c.in(1)); }},
    {"ms.EmbedLayerNormalization", [](Claims& c) { look_up(c, c.in(2), c.in(0)); }},
    {"Attention", [](Claims& c) { attention(c, 4, 2); }},
    {"ms.Attention", [](Claims& c) { attention(c, 4, 3); }},
    {"ms.QAttention", [](Claims& c) { attention(c, 8, 3); }},
    {"ms.MultiHeadAttention", [](Claims& c) { attention(c, 6, 2); }},
    {"ms.GroupQueryAttention", [](Claims& c) { attention(c, 3, 2); }},
    {"Concat", append},
});

bool pools(std::string_view op) {
  return op.ends_with("Pool") || op == "ReduceMean" || op == "ReduceMax";
}

}  // namespace

AxisUsages find_axis_uses(const Graph& graph, const Inference& inference, std::uint64_t leading) {
  static const RuleIndex<void(Claims&)> kIndex{kAxisClaims};
  AxisUsages usages;
  std::uint64_t pooled = 0;
  for (const Node& node : graph.nodes) {
    Claims claims(node, inference, leading, usages);
    if (auto* const rule = kIndex.find(node.op)) rule(claims);
    if (node.op == "Shape") continue;
    const std::uint64_t seen = claims.in(0).count().variables;
    pooled = pools(node.op) ? pooled | seen : pooled & ~seen;
    pooled &= ~claims.result().count().variables;
  }
  for (std::size_t bit = 0; bit < usages.size(); ++bit) {
    usages.at(bit).ends_pooled = ((pooled >> bit) & 1) != 0;
  }
  return usages;
}

}  // namespace ort_runner
