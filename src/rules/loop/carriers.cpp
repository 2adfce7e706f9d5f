#include "rules/loop/carriers.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace ort_runner {
namespace {

using enum Carry;

struct OwnState {
  std::string_view ops;
  std::size_t input = 0;
  std::size_t output = 0;
  std::optional<double> axis;  // along which it grows
};

constexpr std::string_view kMultiHead = "ms.MultiHeadAttention";
constexpr std::string_view kMasked = "ms.DecoderMaskedMultiHeadAttention";
constexpr std::string_view kGrouped = "ms.GroupQueryAttention ms.SparseAttention";

constexpr auto kOwnStates = std::to_array<OwnState>({
    {"LSTM GRU RNN ms.DynamicQuantizeLSTM", 5, 1},
    {"LSTM ms.DynamicQuantizeLSTM", 6, 2},
    {kGrouped, 3, 1, 2},
    {kGrouped, 4, 2, 2},
    {"Attention", 4, 1, 2},
    {"Attention", 5, 2, 2},
    {kMultiHead, 6, 1, 2},
    {kMultiHead, 7, 2, 2},
    {kMasked, 5, 1, 2},
    {kMasked, 6, 2, 2},
    {"ms.Attention ms.DecoderMaskedSelfAttention", 4, 1, 3},
    {"ms.QAttention", 8, 1, 3},
    {"TensorScatter", 0, 0},
    {"CausalConvWithState ms.CausalConvWithState LinearAttention ms.LinearAttention", 3, 1},
    {"ms.GatedDeltaNet", 6, 1},
});

class CarrierWalk {
 public:
  CarrierWalk(const Flow& flow, const std::vector<Facts>& facts, ValueId start)
      : flow_(flow), facts_(facts), start_(start) {}

  std::map<ValueId, Trail> run() && {
    arrive(start_, {});
    // In the order of the nodes, so that a trail is final before it is followed.
    while (!waiting_.empty()) {
      const auto [use, value] = *waiting_.begin();
      waiting_.erase(waiting_.begin());
      pass(use, trails_.at(value));
    }
    return std::move(trails_);
  }

 private:
  void arrive(ValueId value, const Trail& trail) {
    if (value == kNoValue) return;
    const auto [held, is_new] = trails_.emplace(value, trail);
    if (trail.carry > held->second.carry) held->second = trail;
    for (const Operand& use : is_new ? flow_.uses(value) : std::span<const Operand>()) {
      waiting_.emplace(use, value);
    }
  }

  void go_on(const Operand& use, const Trail& trail) {
    for (const ValueId result : flow_.results(use)) arrive(result, trail);
  }

  void give(const Operand& use, std::size_t output, const Trail& trail) {
    const Node& node = flow_.node(use);
    if (output < node.outputs.size()) arrive(node.outputs[output], trail);
  }

  void pass(const Operand& use, Trail trail) {
    const NodeView view(flow_.node(use), facts_);
    const std::string& op = view.node().op;
    if (flow_.moves(use)) return move(use, view, trail);
    if (op == "Concat") return join(use, view, trail);
    if (use.position == 0 && is_one_of(op, "ScatterND ScatterElements Scatter")) {
      return go_on(use, overwritten(use, view, 2, trail));
    }
    // What is written into a tensor is stacked, as by a Concat.
    if (use.position == 2 && is_one_of(op, "ScatterND ScatterElements Scatter")) {
      if (trail.carry != kCopied) go_on(use, trail);
      return;
    }
    if (op == "Where" && use.position > 0) {
      return go_on(use, overwritten(use, view, 3 - use.position, trail));
    }
    if (is_one_of(op, "Add Sub Sum Mul Div Clip Min Max")) return compute(use, view, trail);
    if (trail.carry != kCopied) return;
    if (op == "Loop" || op == "Scan") return enter_body(use, view);
    for (const OwnState& own : kOwnStates) {
      if (own.input != use.position || !is_one_of(op, own.ops)) continue;
      const Quantity length = own.axis ? view.in(own.input).size(*own.axis) : Quantity();
      give(use, own.output, {kOperatorOwn, use, length, own.axis.has_value(), trail.is_cut});
    }
  }

  void move(const Operand& use, const NodeView& view, Trail trail) {
    const std::string& op = view.node().op;
    trail.is_cut |= op == "Slice" || op == "Split" || op.starts_with("Gather");
    const auto starts = op == "Slice" ? view.list("starts", 1) : std::nullopt;
    if (trail.is_lengthened && starts) {
      trail.keeps_head = std::ranges::all_of(*starts, [](auto start) { return start.value == 0; });
      const double from_end = starts->size() == 1 ? -starts->front().value : kNotKnown;
      trail.keeps_less = from_end > 0 && from_end < trail.length.value;
    }
    if (op != "Split" || !trail.is_lengthened) return go_on(use, trail);
    for (std::size_t i = 0; i < view.node().outputs.size(); ++i) {
      trail.keeps_head = i == 0;
      give(use, i, trail);
    }
  }

  Carry splice_of(ValueId other) const {
    return flow_.reaches(start_, other) ? kRewritten : kSpliced;
  }

  void join(const Operand& use, const NodeView& view, Trail trail) {
    for (std::size_t i = 0; i < view.input_count() && trail.carry == kCopied; ++i) {
      const ValueId other = view.node().inputs[i];
      const auto known = trails_.find(other);
      const bool is_own_part = known != trails_.end() && known->second.carry == kCopied;
      if (!view.in(i).from_values || is_own_part) continue;
      trail = {splice_of(other), use, view.in(use.position).size(view.number("axis", 0)), true,
               trail.is_cut};
    }
    go_on(use, trail);
  }

  Trail overwritten(const Operand& use, const NodeView& view, std::size_t by, Trail trail) const {
    if (trail.carry != kCopied || !view.in(by).from_values) return trail;
    // A Where is symmetric, so it is the old tensor only if the other is not larger.
    const bool is_sure = view.node().op != "Where" ||
                         view.in(by).count().value < view.in(use.position).count().value;
    return {is_sure ? splice_of(view.node().inputs[by]) : kRewritten, use};
  }

  void compute(const Operand& use, const NodeView& view, Trail trail) {
    const std::string& op = view.node().op;
    if (trail.carry > kCounted || (use.position > 0 && (op == "Div" || op == "Clip"))) return;
    const bool is_first_sum = trail.carry <= kScaled;
    if (is_first_sum && is_one_of(op, "Add Sub Sum")) {
      const Facts& other = view.in(use.position == 0 ? 1 : 0);
      const bool counts = op == "Add" && !other.from_values && !(other.most.value <= 0) &&
                          !(other.count().value > 1);
      trail = {trail.carry == kScaled ? kDecayed : kSummed, use};
      if (counts && trail.carry == kSummed) trail.carry = kCounted;
    } else if (op == "Mul" || op == "Div" || trail.carry == kCopied) {
      trail.carry = kScaled;
    } else if (trail.carry == kCounted && op != "Clip" && op != "Min") {
      trail.carry = kSummed;
    }
    go_on(use, trail);
  }

  void enter_body(const Operand& use, const NodeView& view) {
    const bool is_loop = view.node().op == "Loop";
    const std::size_t first = is_loop ? 2 : 0;
    const double end = view.number("own_inputs", 0) - view.number("num_scan_inputs", 0);
    if (use.position < first || static_cast<double>(use.position) >= end) return;
    give(use, use.position - first, {is_loop ? kLooped : kOperatorOwn, use});
  }

  const Flow& flow_;
  const std::vector<Facts>& facts_;
  ValueId start_;
  std::map<ValueId, Trail> trails_;
  std::map<Operand, ValueId> waiting_;
};

bool is_product(const NodeView& view) {
  const std::string& op = view.node().op;
  if (contains(op, "Attention") || contains(op, "Conv") || op == "ms.GatedDeltaNet") return true;
  return (contains(op, "MatMul") || op == "Einsum") && view.in(0).from_values &&
         view.in(op == "QLinearMatMul" ? 3 : 1).from_values;
}

}  // namespace

std::map<ValueId, Trail> follow_carriers(const Flow& flow, const std::vector<Facts>& facts,
                                         ValueId start) {
  return CarrierWalk(flow, facts, start).run();
}

FirstProducts::FirstProducts(const Flow& flow, const std::vector<Facts>& facts)
    : flow_(flow), places_(flow.graph().value_count) {
  const auto settle = [&](ValueId value) {
    for (const Operand& use : flow.uses(value)) {
      std::optional<Operand>& first = places_[value];
      const auto take = [&](const std::optional<Operand>& place) {
        if (place && (!first || *place < *first)) first = place;
      };
      if (is_product({flow.node(use), facts})) take(use);
      for (const ValueId result : flow.results(use)) take(places_[result]);
    }
  };
  const Graph& graph = flow.graph();
  for (std::size_t index = graph.nodes.size(); index-- > 0;) {
    std::ranges::for_each(graph.nodes[index].outputs, settle);
  }
  for (const auto& [name, value] : graph.inputs) settle(value);
}

bool FirstProducts::is_attended(ValueId value) const {
  return places_[value] && !contains(flow_.node(*places_[value]).op, "Conv");
}

std::optional<Operand> FirstProducts::behind(ValueId output) const {
  for (const ValueId source : flow_.sources(output)) {
    const Node* maker = flow_.producer(source);
    if (maker == nullptr) continue;
    if (contains(maker->op, "Attention") || contains(maker->op, "ConvWithState") ||
        maker->op == "ms.GatedDeltaNet") {
      const auto position = std::ranges::find(maker->outputs, source) - maker->outputs.begin();
      return Operand{static_cast<std::size_t>(maker - flow_.graph().nodes.data()),
                     static_cast<std::size_t>(position)};
    }
    if (places_[source]) return places_[source];
  }
  return std::nullopt;
}

}  // namespace ort_runner
