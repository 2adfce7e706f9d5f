#include "inputs/loop/state_slots.hpp"

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "inputs/sizes/name_words.hpp"

namespace ort_runner {
namespace {

void check_starts_at_zeros(const std::string& name, const InputSettings& settings) {
  const auto value = settings.values.find(name);
  std::string_view flag;
  if (value != settings.values.end() &&
      trim(value->second).find_first_not_of("0.") != std::string_view::npos) {
    flag = "--value";
  }
  if (settings.ranges.contains(name)) flag = "--range";
  if (settings.files.contains(name)) flag = "--input";
  if (flag.empty()) return;
  throw bad_input(
      "{} cannot set '{}', which is state: it starts as zeros, and each call feeds the next. Drop "
      "the flag, or make it a plain input with --state OUTPUT=none.",
      flag, name);
}

class StateSizer {
 public:
  StateSizer(const StageGraph& stage, const std::vector<Link>& links,
             std::vector<InputSketch> sketched, const InputSettings& settings)
      : stage_(stage), links_(links), sketched_(std::move(sketched)), settings_(settings) {
    for (std::size_t input = 0; input < sketched_.size(); ++input) {
      if (std::ranges::count(links, input, &Link::input) == 0) note_named_sizes(input);
    }
    for (const Link& link : links) start(link);
  }

  std::vector<Slot> run(const LoopFacts& facts, Words& guesses) && {
    const Inference inference = stage_.infer(sketched_);
    const FirstProducts products(stage_.flow(), stage_.facts());
    for (std::size_t i = 0; i < links_.size(); ++i) {
      const Link& link = links_[i];
      Slot& slot = slots_[i];
      Shape& shape = slot.zeros.emplace(*sketched_[link.input].shape);
      if (slot.growing_axis) fix_window(link, facts, slot);
      if (slot.growing_axis) settle_growth(link, inference, products, slot);
      slot.has_no_bound = slot.growing_axis && !(link.trail && link.trail->is_cut);
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] != kOpenSize) continue;
        const auto size = size_of(link, axis, inference, facts);
        shape[axis] = size.value_or(1);
        if (size) continue;
        guesses.push_back(fmt::format("axis {} of '{}' has size 1 at first (--shape sets it)", axis,
                                      stage_.inputs()[link.input].name));
      }
    }
    return std::move(slots_);
  }

 private:
  void note_named_sizes(std::size_t input) {
    const auto& axes = stage_.inputs()[input].type.axes;
    const auto& shape = sketched_[input].shape;
    if (!axes || !shape || axes->size() != shape->size()) return;
    for (std::size_t at = 0; at < axes->size(); ++at) {
      const std::string& name = (*axes)[at].name;
      if (!name.empty() && name != "?" && (*shape)[at] != kOpenSize) {
        named_.emplace(name, (*shape)[at]);
      }
    }
  }

  std::optional<std::int64_t> given_size(const ValueInfo& input, std::size_t axis) const {
    // A --shape of another rank is refused later, with the other flags on inputs.
    const auto shape = settings_.shapes.find(input.name);
    if (shape != settings_.shapes.end() && shape->second.size() == rank_of(input))
      return shape->second[axis];
    const auto dim = settings_.dims.find(input.type.axes->at(axis).name);
    return dim == settings_.dims.end() ? std::nullopt : std::optional(dim->second);
  }

  // Such a state starts as one zero, and has its real shape after the first call.
  bool is_only_spread(std::size_t input) const {
    const auto uses = stage_.flow().uses(stage_.input_value(input));
    return !uses.empty() && std::ranges::all_of(uses, [&](const Operand& use) {
      return stage_.flow().node(use).op == "Expand";
    });
  }

  void start(const Link& link) {
    const ValueInfo& input = stage_.inputs()[link.input];
    check_starts_at_zeros(input.name, settings_);
    slots_.push_back({.type = input.type.element, .growing_axis = lengthened_axis(stage_, link)});
    std::optional<Shape>& shape = sketched_[link.input].shape;
    shape = declared_shape(input.type);
    if (!shape && settings_.shapes.contains(input.name)) shape = settings_.shapes.at(input.name);
    if (!shape) {
      throw bad_input(
          "the model does not say how many axes its state '{}' has. Give the shape that it starts "
          "with, as in --shape {}",
          input.name, shell_word(input.name + "=1x1x128"));
    }
    const bool is_spread = is_only_spread(link.input) && !settings_.shapes.contains(input.name);
    for (std::size_t axis = 0; axis < shape->size(); ++axis) {
      std::int64_t& size = (*shape)[axis];
      if (size != kOpenSize) continue;
      size = is_spread ? 1 : given_size(input, axis).value_or(kOpenSize);
      if (axis == slots_.back().growing_axis && size == kOpenSize) size = kLongPast;
    }
  }

  // Attention that evicts by itself takes a buffer of one size, with some room to spare.
  void fix_window(const Link& link, const LoopFacts& facts, Slot& slot) const {
    constexpr std::int64_t kUsualSlack = 16;  // onnxruntime-genai's, on the CPU
    if (!link.trail || link.trail->carry != Carry::kOperatorOwn) return;
    const NodeView attention(stage_.flow().node(link.trail->at), stage_.facts());
    if (attention.number("sliding_window_cache", 0) == 0) return;
    const double window = std::max(attention.number("local_window_size", 0), 0.0);
    const std::int64_t slack = facts.cache_slack ? facts.cache_slack->value : kUsualSlack;
    std::int64_t& size = slot.zeros.value().at(slot.growing_axis.value());
    if (size == kLongPast) size = to_integer(window + static_cast<double>(slack));
    slot.window = size;
    slot.growing_axis.reset();
  }

  // A window of past samples is full from the start, and a window of keys fills up.
  void settle_growth(const Link& link, const Inference& inference, const FirstProducts& products,
                     Slot& slot) const {
    std::int64_t& size = slot.zeros->at(*slot.growing_axis);
    if (size != kLongPast) return;
    size = 0;
    const Facts& next = inference.facts()[stage_.output_value(link.output)];
    const double kept = next.size(static_cast<double>(*slot.growing_axis)).value;
    const bool is_attended = products.is_attended(stage_.input_value(link.input));
    if (is_attended || !(kept < static_cast<double>(kLongPast) / 2)) return;
    size = to_integer(kept);
    slot.growing_axis.reset();
  }

  std::optional<std::int64_t> size_of(const Link& link, std::size_t axis,
                                      const Inference& inference, const LoopFacts& facts) const {
    const std::vector<Axis>& axes = *stage_.inputs()[link.input].type.axes;
    // The first call does not read it.
    if (link.is_first_only && axis > 0 && axis + 2 == axes.size()) return 0;
    const auto required = inference.lengths().find(StageGraph::axis_id(link.input, axis));
    if (required != inference.lengths().end()) return to_integer(required->second);
    const Facts& next = inference.facts()[stage_.output_value(link.output)];
    if (const Quantity size = next.size(static_cast<double>(axis)); size.value > 0) {
      return to_integer(size.value);
    }
    if (named_.contains(axes[axis].name)) return named_.at(axes[axis].name);
    if (facts.head_size && axes.size() > 2 && axis + 1 == axes.size())
      return facts.head_size->value;
    const bool is_batch = axis == 0 || has_any(words_of(axes[axis].name), "batch,n,b") ||
                          (link.trail && link.trail->carry == Carry::kOperatorOwn &&
                           !link.trail->is_lengthened && axis + 2 == axes.size());
    return is_batch ? std::optional<std::int64_t>(1) : std::nullopt;
  }

  const StageGraph& stage_;
  const std::vector<Link>& links_;
  std::vector<InputSketch> sketched_;
  const InputSettings& settings_;
  AxisSizes named_;
  std::vector<Slot> slots_;
};

}  // namespace

std::optional<std::size_t> lengthened_axis(const StageGraph& stage, const Link& link) {
  const auto& taken = stage.inputs()[link.input].type.axes;
  const auto& made = stage.outputs()[link.output].type.axes;
  if (!taken || link.is_first_only) return std::nullopt;
  const bool is_lengthened = link.trail && link.trail->is_lengthened;
  if (is_lengthened && link.trail->length.is_known()) return std::nullopt;
  std::optional<std::size_t> by_name;
  for (std::size_t axis = 0; axis < taken->size(); ++axis) {
    if (!(*taken)[axis].is_open()) continue;
    if (is_lengthened && link.trail->length.input == StageGraph::axis_id(link.input, axis)) {
      return axis;
    }
    const std::string name = made && axis < made->size() ? (*made)[axis].name : "";
    const bool says_longer = contains(name, "+") || name.starts_with("total_");
    if (name != (*taken)[axis].name && (says_longer || (is_lengthened && axis > 0 && !by_name))) {
      by_name = axis;
    }
  }
  return by_name;
}

std::vector<Slot> state_slots(const StageGraph& stage, const std::vector<Link>& links,
                              std::vector<InputSketch> sketched, const InputSettings& settings,
                              const LoopFacts& facts, Words& guesses) {
  return StateSizer(stage, links, std::move(sketched), settings).run(facts, guesses);
}

void check_state_size(const std::vector<Slot>& slots, std::int64_t tokens,
                      std::uint64_t available_bytes) {
  double bytes = 0;
  for (const Slot& slot : slots) {
    if (!slot.zeros) continue;
    Shape shape = *slot.zeros;
    if (slot.growing_axis) {
      std::int64_t& length = shape[*slot.growing_axis];
      length = to_integer(static_cast<double>(length) + static_cast<double>(tokens));
    }
    const auto size =
        byte_size(slot.type, shape).value_or(std::numeric_limits<std::uint64_t>::max());
    // Unless they are one buffer, a call holds the old state and the new.
    bytes += static_cast<double>(size) * (slot.is_shared ? 1 : 2);
  }
  if (bytes <= static_cast<double>(available_bytes)) return;
  const std::string needed = bytes_text(static_cast<std::uint64_t>(to_integer(bytes)));
  if (tokens == 0) {
    throw bad_input(
        "the state does not fit in memory: it needs {}, and {} is available. Use smaller sizes.",
        needed, bytes_text(available_bytes));
  }
  throw bad_input(
      "the cache does not fit in memory: for {} tokens it needs {}, and {} is available. Use fewer "
      "--prompt-tokens or --new-tokens.",
      tokens, needed, bytes_text(available_bytes));
}

bool can_share_buffer(const StageGraph& stage, const Link& link) {
  const Flow& flow = stage.flow();
  const ValueId past = stage.input_value(link.input);
  const ValueId present = stage.output_value(link.output);
  // Whatever else read the buffer, or its size, would take its empty end for tokens.
  if (flow.uses(past).size() != 1 || flow.is_measured(past) || flow.is_measured(present)) {
    return false;
  }
  const Operand use = flow.uses(past).front();
  const Node& node = flow.node(use);
  constexpr std::size_t kPastKeys = 3;
  const auto is_own_pair = [&](std::size_t i) {
    return use.position == kPastKeys + i && 1 + i < node.outputs.size() &&
           node.outputs[1 + i] == present;
  };
  return node.op == "ms.GroupQueryAttention" && (is_own_pair(0) || is_own_pair(1)) &&
         flow.uses(present).empty();
}

}  // namespace ort_runner
