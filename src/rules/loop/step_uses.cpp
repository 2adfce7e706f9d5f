#include "rules/loop/step_uses.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/text.hpp"

namespace ort_runner {
namespace {

using enum StepUse;

struct OperandUse {
  std::string_view ops;
  std::size_t position = 0;
  StepUse use = kPosition;
};

constexpr auto kOperandUses = std::to_array<OperandUse>({
    {"If", 0, kCondition},
    {"Sin Cos Range", 0, kPosition},
    {"Range", 1, kTotalLength},
    {"Slice Scatter ScatterElements ScatterND ms.RotaryEmbedding", 1, kPosition},
    {"TensorScatter", 2, kPosition},
    {"RotaryEmbedding", 3, kPosition},
    {"ms.GroupQueryAttention", 5, kLastPosition},
    {"ms.GroupQueryAttention Attention", 6, kTotalLength},
    {"ms.GroupQueryAttention", 9, kPosition},
    {"ms.Attention", 6, kPosition},
    {"ms.MultiHeadAttention ms.EmbedLayerNormalization", 8, kPosition},
    {"ms.DecoderMaskedMultiHeadAttention", 7, kPosition},
    {"Attention ms.Attention ms.DecoderMaskedMultiHeadAttention", 3, kMask},
    {"ms.MultiHeadAttention", 4, kMask},
    {"ms.QAttention", 5, kMask},
    {"ms.EmbedLayerNormalization", 7, kMask},
    {"ms.MultiHeadAttention ms.Attention", 5, kAddedMask},
    {"ms.GroupQueryAttention", 10, kAddedMask},
    {"ReduceSum CumSum", 0, kSummedMask},
});

// What has been done to the input on the way.
enum class Form : std::uint8_t {
  kPlain,
  kLessOne,
  kMoreOne,
  kPlusSize,  // such as the number of new tokens
  kNegated,
  kComputed,
  kTested,  // it is a truth now, or a mask that was made of one
};

class UseWalk {
 public:
  UseWalk(const Flow& flow, const std::vector<Facts>& facts,
          const std::vector<std::int32_t>& activations)
      : flow_(flow), facts_(facts), activations_(activations) {}

  StepUses run(ValueId input) && {
    is_float_ = !facts_[input].is_integer;
    arrive(input, Form::kPlain);
    while (!waiting_.empty()) {
      const auto [use, form] = *waiting_.begin();
      waiting_.erase(waiting_.begin());
      visit(use, form);
    }
    return std::move(found_);
  }

 private:
  using enum Form;

  void arrive(ValueId value, Form form) {
    if (!seen_.emplace(value, form).second) return;
    for (const Operand& use : flow_.uses(value)) waiting_.emplace(use, form);
  }

  void note(StepUse kind, const Operand& use) { found_.places.emplace(kind, use); }

  bool meets_activations(const NodeView& view) const {
    return !activations_.empty() && std::ranges::any_of(view.node().inputs, [&](ValueId value) {
      return value != kNoValue && activations_[value] != kUnreached;
    });
  }

  void visit(const Operand& use, Form form) {
    const NodeView view(flow_.node(use), facts_);
    if (look_up(use, view, form)) return;
    const bool meets = view.node().op != "If" && meets_activations(view);
    if (meets && !found_.meeting) found_.meeting = use;
    for (const OperandUse& listed : kOperandUses) {
      if (listed.position != use.position || !is_one_of(view.node().op, listed.ops)) continue;
      if (const auto kind = through(listed.use, view, form)) note(*kind, use);
      return;
    }
    if (form == kPlain && hides_where_true(view, use.position)) note(kInvertedMask, use);
    if (meets) {
      const bool is_added = is_float_ && form == kPlain && view.node().op == "Add";
      if (is_one_of(view.node().op, "Add Sub Where Mul")) note(is_added ? kAddedMask : kMask, use);
      return;
    }
    const Form next = flow_.moves(use) ? form : changed(use, view, form);
    for (const ValueId result : flow_.results(use)) arrive(result, next);
  }

  bool look_up(const Operand& use, const NodeView& view, Form form) {
    const std::string& op = view.node().op;
    const bool is_fused = op.ends_with("EmbedLayerNormalization") && use.position == 0;
    const bool gathers = use.position == 1 && is_one_of(op, "Gather ms.GatherBlockQuantized");
    const bool is_one_hot = op == "OneHot" && use.position == 0;
    if (!is_fused && !gathers && !is_one_hot) return false;
    const Facts& table = view.in(is_fused ? 2 : 0);
    // A table may be cut to the length in use, but it is never made of data.
    if (gathers && (table.from_values || table.rank() == 1)) return false;
    if (form == kTested) return true;
    note(kTableRow, use);
    const Quantity rows = is_one_hot ? view.in(1).scalar() : table.size(view.number("axis", 0));
    found_.table_rows = std::max(found_.table_rows, rows.value);
    return true;
  }

  // What the input is, if an operand of this kind is made of it in this way.
  std::optional<StepUse> through(StepUse kind, const NodeView& view, Form form) const {
    if (kind == kMask || kind == kAddedMask) {
      const bool is_added = kind == kAddedMask || view.node().op == "Attention";
      return is_added && is_float_ && form == kPlain ? kAddedMask : kMask;
    }
    if (kind == kCondition) return form == kPlain ? std::optional(kind) : std::nullopt;
    if (form == kTested) return std::nullopt;
    if (form == kNegated && view.node().op == "Slice") return kKeptLogits;
    if (kind != kLastPosition && kind != kTotalLength) return kind;
    if (form == kLessOne) return kTotalLength;
    if (form == kMoreOne) return kLastPosition;
    return form == kPlain ? kind : kPosition;
  }

  static bool hides_where_true(const NodeView& view, std::size_t position) {
    if (view.node().op == "Where") return position == 0 && view.in(1).hides_scores();
    return view.node().op == "Mul" && view.in(1 - position).hides_scores();
  }

  Form changed(const Operand& use, const NodeView& view, Form form) {
    const std::string& op = view.node().op;
    const Facts& other = view.in(use.position == 0 ? 1 : 0);
    if (is_one_of(op, "Equal Less LessOrEqual Greater GreaterOrEqual")) {
      const bool is_constant = other.elements.size() == 1 && other.scalar().is_known();
      if (form != kTested && !is_constant) note(kComparedPosition, use);
      return kTested;
    }
    if (form == kTested || is_one_of(op, "Not And Or") || (op == "Where" && use.position == 0)) {
      return kTested;
    }
    if (op == "Concat" || op == "ReduceMax") return form;
    if (form != kPlain) return kComputed;
    const double number = other.scalar().value;
    const bool is_taken_from = op == "Sub" && use.position == 1;
    if (op == "Neg" || (op == "Mul" && number == -1) || (is_taken_from && number != 1)) {
      return kNegated;
    }
    if (is_taken_from || (op != "Add" && op != "Sub")) return kComputed;
    const double shift = op == "Add" ? number : -number;
    if (shift == -1) return kLessOne;
    return shift == 1 ? kMoreOne : kPlusSize;
  }

  const Flow& flow_;
  const std::vector<Facts>& facts_;
  const std::vector<std::int32_t>& activations_;
  bool is_float_ = false;
  StepUses found_;
  std::set<std::pair<ValueId, Form>> seen_;
  std::set<std::pair<Operand, Form>> waiting_;
};

}  // namespace

StepUses find_step_uses(const Flow& flow, const std::vector<Facts>& facts, ValueId input,
                        const std::vector<std::int32_t>& activations) {
  return UseWalk(flow, facts, activations).run(input);
}

}  // namespace ort_runner
