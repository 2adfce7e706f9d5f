// How many positions an operator has room for.
#include "rules/loop/position_limit.hpp"

#include <fmt/format.h>

#include <array>

#include "rules/loop/flow.hpp"
#include "rules/rule_index.hpp"

namespace ort_runner {
namespace {

// Some tables keep their first rows for padding.
constexpr double kLargestShift = 16;

// What a rule sees and does.
class Room : public NodeView {
 public:
  Room(const Node& viewed, const Inference& inference, double probe,
       const std::vector<std::int32_t>& positioned, std::optional<PositionLimit>& least)
      : NodeView(viewed, inference.facts()),
        probe_(probe),
        positioned_(positioned),
        least_(least) {}

  // For what holds one entry for each position.
  void holds(const Quantity& entries, std::string_view what) {
    const bool is_less = !least_ || entries.value < static_cast<double>(least_->tokens);
    if (entries.value > 1 && entries.value < probe_ / 2 && is_less) {
      least_ = {to_integer(entries.value), fmt::format("{} of {}", what, node_text(node()))};
    }
  }

  // The same, if `needed` follows the number of tokens.
  void holds_if(const Quantity& needed, const Quantity& entries, std::string_view what) {
    const double shift = needed.value - probe_;
    if (std::abs(shift) <= kLargestShift) holds({entries.value - shift}, what);
  }

  bool is_position(std::size_t input) const {
    // A ring buffer takes the position modulo its size.
    return has(input) && positioned_[node().inputs[input]] != kUnreached &&
           !(in(input).most.value < probe_ / 2);
  }

 private:
  double probe_;
  const std::vector<std::int32_t>& positioned_;
  std::optional<PositionLimit>& least_;
};

constexpr std::string_view kTable = "the position table";
constexpr std::string_view kRotary = "the rotary table";
constexpr std::string_view kFixedCache = "the fixed cache";

void gather(Room& r) {
  if (r.in(0).from_values) return;
  r.holds_if(r.in(1).most + Quantity{1}, r.in(0).size(r.number("axis", 0)), kTable);
}

void room_for_slice(Room& r) {
  const auto ends = r.list("ends", 2);
  const auto axes = r.list("axes", 3);
  for (std::size_t i = 0; ends && axes && i < ends->size(); ++i) {
    const double axis = i < axes->size() ? (*axes)[i].value : static_cast<double>(i);
    r.holds_if((*ends)[i], r.in(0).size(axis), r.in(0).from_values ? kFixedCache : kTable);
  }
}

void scatter_nd(Room& r) {
  if (!r.is_position(1)) return;
  // Of the axes that it indexes, the others count layers, the batch and heads.
  const double indexed = std::min(r.in(1).size(-1).value, static_cast<double>(r.in(0).rank()) - 1);
  Quantity longest{0};
  for (int axis = 0; axis < indexed; ++axis) {
    if (!(r.in(0).size(axis).value <= longest.value)) longest = r.in(0).size(axis);
  }
  r.holds(longest, kFixedCache);
}

// A position that is compared with each slot's number picks the slot to write.
void pick_slot(Room& r) {
  for (const std::size_t input : {0, 1}) {
    const Facts& slots = r.in(1 - input);
    const bool counts_up = slots.least.value == 0 && slots.most.value + 1 == slots.count().value;
    if (r.is_position(input) && !slots.from_values && counts_up)
      r.holds(slots.count(), kFixedCache);
  }
}

constexpr auto kPositionLimits = std::to_array<Rule<void(Room&)>>({
    {"Gather ms.GatherBlockQuantized", gather},
    {"Slice", room_for_slice},
    {"ms.EmbedLayerNormalization", [](Room& r) { r.holds(r.in(3).size(0), kTable); }},
    {"ms.RotaryEmbedding", [](Room& r) { r.holds(r.in(2).size(0), kRotary); }},
    {"RotaryEmbedding",
     [](Room& r) {
       if (r.has(3)) r.holds(r.in(1).size(0), kRotary);
     }},
    {"ms.GroupQueryAttention",
     [](Room& r) {
       r.holds(r.in(7).size(0), kRotary);
       if (r.number("sliding_window_cache", 0) == 0) r.holds(r.in(3).size(2), kFixedCache);
     }},
    {"TensorScatter",
     [](Room& r) {
       if (r.text("mode") != "circular") r.holds(r.in(0).size(r.number("axis", -2)), kFixedCache);
     }},
    {"Scatter ScatterElements",
     [](Room& r) {
       if (r.is_position(1)) r.holds(r.in(0).size(r.number("axis", 0)), kFixedCache);
     }},
    {"ScatterND", scatter_nd},
    {"Equal", pick_slot},
});

}  // namespace

std::optional<PositionLimit> find_position_limit(const Graph& graph, const Inference& inference,
                                                 double probe,
                                                 const std::vector<std::int32_t>& positioned) {
  static const RuleIndex<void(Room&)> kIndex{kPositionLimits};
  std::optional<PositionLimit> least;
  for (const Node& node : graph.nodes) {
    auto* const rule = kIndex.find(node.op);
    if (rule == nullptr || inference.runs(node) == false) continue;
    Room room(node, inference, probe, positioned, least);
    rule(room);
  }
  return least;
}

}  // namespace ort_runner
