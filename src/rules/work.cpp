#include "rules/work.hpp"

#include <algorithm>
#include <array>

#include "rules/rule_index.hpp"
#include "rules/weight_tally.hpp"

namespace ort_runner {
namespace {

using MacRule = Rule<double(const NodeView&)>;

constexpr double kInt8Accuracy = 4;

double results(const NodeView& n) { return n.result().count().value; }

double matrix_product(const NodeView& n) {
  const bool is_flipped = n.number("transA", 0) != 0 && n.in(0).rank() > 1;
  return results(n) * n.in(0).size(is_flipped ? -2 : -1).value;
}

// The weights that meet in one element.
double filter_size(const Facts& weights) {
  return weights.shape ? product(*weights.shape, 1).value : kNotKnown;
}

double recurrence(const NodeView& n) {
  return (n.in(0).size(0) * n.in(0).size(1) * (n.in(1).count() + n.in(2).count())).value;
}

double contraction(const NodeView& n) {
  if (n.input_count() < 2) return 0;
  std::string operands(split(n.text("equation"), '-').front());
  std::erase(operands, ' ');
  if (n.input_count() > 2 || !contains(operands, ",") || contains(operands, ".")) return kNotKnown;
  std::map<char, double> sizes;
  std::size_t input = 0;
  for (const std::string_view term : split(operands, ',')) {
    for (std::size_t axis = 0; axis < term.size(); ++axis) {
      double& size = sizes.emplace(term[axis], 1).first->second;
      if (size == 1) size = n.in(input).size(static_cast<double>(axis)).value;
    }
    ++input;
  }
  double all = 1;
  for (const auto& [label, size] : sizes) all *= size;
  return all;
}

// Queries against keys, and then the scores against values. A causal mask is not allowed for.
double attention_over(const NodeView& n, double queries, const Quantity& keys, std::size_t past,
                      double past_axis) {
  return (queries + results(n)) *
         (keys.value + (n.has(past) ? n.in(past).size(past_axis).value : 0));
}

double projecting_attention(const NodeView& n) {
  const double projection = n.in(0).count().value * n.in(1).size(1).value;
  const std::size_t past = n.node().op == "ms.QAttention" ? 8 : 4;
  return projection + attention_over(n, results(n), n.in(0).size(1), past, 3);
}

constexpr auto kMacRules = std::to_array<MacRule>({
    {"MatMul Gemm MatMulInteger QLinearMatMul ms.FusedMatMul ms.FusedGemm ms.QGemm "
     "ms.DynamicQuantizeMatMul ms.MatMulIntegerToFloat ms.MatMulNBits ms.MatMulBnb4",
     matrix_product},
    {"Conv ConvInteger ms.FusedConv",
     [](const NodeView& n) { return results(n) * filter_size(n.in(1)); }},
    {"QLinearConv", [](const NodeView& n) { return results(n) * filter_size(n.in(3)); }},
    {"ConvTranspose",
     [](const NodeView& n) { return n.in(0).count().value * filter_size(n.in(1)); }},
    {"LSTM GRU RNN ms.DynamicQuantizeLSTM", recurrence},
    {"Einsum", contraction},
    {"Attention",
     [](const NodeView& n) {
       return attention_over(n, n.in(0).count().value, n.in(1).size(-2), 4, 2);
     }},
    {"ms.MultiHeadAttention",
     [](const NodeView& n) {
       return attention_over(n, n.in(0).count().value, n.in(1).size(1), 6, 2);
     }},
    {"ms.GroupQueryAttention",
     [](const NodeView& n) { return attention_over(n, results(n), n.in(0).size(1), 3, 2); }},
    {"ms.Attention ms.QAttention", projecting_attention},
});

// For an operator without a rule.
bool sounds_like_a_product(std::string_view op) {
  constexpr std::array kMarks{"Conv", "MatMul", "Gemm",      "Attention",
                              "MoE",  "LSTM",   "EPContext", "DeltaNet"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return contains(op, mark); });
}

}  // namespace

Work count_work(const Graph& graph, const Inference& inference) {
  static const RuleIndex<double(const NodeView&)> kIndex{kMacRules};
  std::vector<bool> is_constant(graph.value_count);
  for (const auto& [value, literal] : graph.constants) {
    if (value != kNoValue) is_constant[value] = true;
  }
  Work work;
  WeightTally weights(graph);
  for (const Node& node : graph.nodes) {
    const NodeView view(node, inference.facts());
    const bool folds = !node.op.starts_with("Random") && !node.op.starts_with('$') &&
                       std::ranges::all_of(node.inputs, [&](ValueId input) {
                         return input == kNoValue || is_constant[input];
                       });
    for (const ValueId output : node.outputs) {
      if (output != kNoValue) is_constant[output] = folds;
    }
    weights.add(view, folds, work);
    auto* const rule = kIndex.find(node.op);
    const std::optional<bool> runs = inference.runs(node);
    if (folds || runs == false || (rule == nullptr && !sounds_like_a_product(node.op))) continue;
    const double macs = rule != nullptr && runs && !node.repeats ? rule(view) : kNotKnown;
    if (macs >= 0) {
      work.macs += macs;
      work.macs_by_node[node.name] += macs;
      if (node.op == "ms.MatMulNBits" && view.number("accuracy_level", 0) != kInt8Accuracy) {
        work.unpacking_macs += macs;
      }
    } else {
      work.uncounted.push_back(node_text(node));
    }
  }
  return work;
}

}  // namespace ort_runner
