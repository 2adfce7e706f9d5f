#include "inputs/loop/step_inputs.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "inputs/sizes/name_words.hpp"

namespace ort_runner {
namespace {

// A table with fewer rows tells kinds of token apart, or speakers.
constexpr double kFewestPositions = 8;
// It hides a token in any float type, and stays finite when it is added to a score.
constexpr double kHiddenScore = -60'000;

bool shares_with_state(const Axis& axis, const StageGraph& stage, const std::vector<Link>& states) {
  if (has_any(words_of(axis.name), "batch,batchsize,bs,bsz")) return true;
  return !axis.name.empty() && std::ranges::any_of(states, [&](const Link& link) {
    const auto& axes = stage.inputs()[link.input].type.axes;
    const bool may_grow = link.trail && link.trail->is_lengthened;
    return axes && !may_grow && std::ranges::count(*axes, axis.name, &Axis::name) > 0;
  });
}

void shape_tokens(const StageGraph& stage, const std::vector<Link>& states, TokenInput& tokens) {
  const ValueInfo& info = stage.inputs()[tokens.input];
  const std::vector<Axis> axes = info.type.axes.value_or(std::vector<Axis>{{1}, {}});
  Shape& shape = tokens.wire.shape;
  shape.assign(axes.size(), 1);
  tokens.fixed_length = 1;
  for (std::size_t at = axes.size(); at-- > 0;) {
    if (shares_with_state(axes[at], stage, states)) continue;
    shape[at] = kNewTokens;
    tokens.fixed_length = axes[at].is_open() ? std::nullopt : std::optional(axes[at].size);
    break;
  }
  for (std::size_t at = 0; at < axes.size(); ++at) {
    if (shape[at] == 1 && axes[at].size > 1) tokens.batch = axes[at].size;
  }
}

bool has_width(const StageGraph& stage, double width) {
  return std::ranges::any_of(stage.outputs(), [&](const ValueInfo& output) {
    return rank_of(output) > 0 && static_cast<double>(output.type.axes->back().size) == width;
  });
}

class StepReader {
 public:
  StepReader(const StageGraph& stage, std::size_t input, const StepSetting& setting)
      : stage_(stage),
        info_(stage.inputs()[input]),
        value_(stage.input_value(input)),
        setting_(setting) {}

  StepInput read(const std::vector<std::int32_t>& activations) && {
    read_.uses = find_step_uses(stage_.flow(), stage_.facts(), value_, activations);
    read_.wire = {.input = info_.name, .type = info_.type.element};
    const auto declared = declared_shape(info_.type);
    if (info_.type.kind != ValueKind::kTensor || !declared) return std::move(read_);
    shape_ = *declared;
    for (const auto& [use, place] : read_.uses.places) {
      if (take(use, node_text(stage_.flow().node(place)))) return std::move(read_);
    }
    if (!holds_floats(info_)) take_by_name();
    return std::move(read_);
  }

 private:
  bool is_single() const {
    return shape_.size() <= 2 && std::ranges::all_of(shape_, [&](std::int64_t size) {
             return size == 1 || (size == kOpenSize && (shape_.back() == 1 || shape_.size() == 1));
           });
  }

  bool set(Feed feed, std::string_view what, const std::string& why) {
    Wire& wire = read_.wire;
    wire.feed = feed;
    wire.reason = fmt::format("{}: {}", what, why);
    wire.shape = shape_;
    std::ranges::replace(wire.shape, kOpenSize, 1);
    return true;
  }

  bool number(Feed feed, std::string_view what, const std::string& why) {
    return is_single() && set(feed, what, why);
  }

  bool positions(const std::string& why) {
    if (info_.type.element == ElementType::kBool) return false;
    const bool is_batch = shape_.size() == 1 && info_.type.axes->front().name.starts_with("batch");
    if (shape_.empty() || is_batch || (shape_.back() == 1 && !setting_.takes_one_token)) {
      return number(Feed::kPastLength, "the number of earlier tokens", why);
    }
    if (shape_.size() > 3 || (shape_.back() > 1 && setting_.takes_one_token)) return false;
    set(Feed::kPositions, "positions", why);
    read_.wire.shape.back() = kNewTokens;
    return true;
  }

  bool mask(double seen, double unseen, const std::string& why) {
    if (shape_.empty() || shape_.back() == 1) return false;
    set(Feed::kMask, "a mask", why);
    Wire& wire = read_.wire;
    wire.seen = seen;
    wire.unseen = unseen;
    if (shape_.size() > 2 && shape_[shape_.size() - 2] != 1) {
      wire.shape[shape_.size() - 2] = kNewTokens;
    }
    wire.fills_from_end = shape_.back() != kOpenSize && setting_.has_sliding_cache;
    if (shape_.back() != kOpenSize) return true;
    wire.shape.back() = kAllTokens;
    // Without attention, a mask only blanks the new tokens that are padding.
    const auto& meeting = read_.uses.meeting;
    if (!setting_.has_growing_cache && meeting && stage_.flow().node(*meeting).op == "Mul") {
      wire.feed = Feed::kOne;
      wire.shape.back() = kNewTokens;
    }
    return true;
  }

  bool take(StepUse use, const std::string& node) {
    const bool is_whole = !holds_floats(info_);
    const std::string reads = node + " reads it";
    switch (use) {
      case StepUse::kCondition: return number(Feed::kHasPast, "whether there is a cache", reads);
      case StepUse::kKeptLogits:
        return is_whole && number(Feed::kOne, "the number of logits to keep", reads);
      case StepUse::kInvertedMask: return mask(0, 1, node + " hides what it marks");
      case StepUse::kAddedMask: return is_over_tokens() && mask(0, kHiddenScore, node + " adds it");
      case StepUse::kSummedMask: return is_whole && mask(1, 0, node + " counts it");
      case StepUse::kLastPosition: return number(Feed::kLastPosition, "the last position", reads);
      case StepUse::kTotalLength:
        // A Range from P to P + S reads one input twice.
        return !read_.uses.places.contains(StepUse::kPosition) &&
               number(Feed::kTotalLength, "the number of all tokens", reads);
      case StepUse::kPosition: return (is_whole || shape_.size() == 2) && positions(reads);
      case StepUse::kTableRow:
        return (read_.uses.table_rows <= 0 || read_.uses.table_rows >= kFewestPositions) &&
               !has_any(words_of(info_.name), "type,segment,speaker,language") &&
               positions(node + " looks it up");
      case StepUse::kComparedPosition: return is_whole && positions(node + " compares it");
      case StepUse::kMask: return (is_whole || is_over_tokens()) && mask(1, 0, reads);
    }
    return false;
  }

  // Floats are data, unless they act on attention's scores.
  bool is_over_tokens() const {
    if (!read_.uses.meeting) return false;
    Operand at = *read_.uses.meeting;
    for (int step = 0; step < 4; ++step) {
      const Node& node = stage_.flow().node(at);
      if (node.op == "Softmax" || node.op.ends_with("Attention")) return true;
      const auto results = stage_.flow().results(at);
      if (results.empty() || stage_.flow().uses(results.front()).empty()) break;
      at = stage_.flow().uses(results.front()).front();
    }
    return false;
  }

  void take_by_name() {
    const std::string words = words_of(info_.name);
    const std::string why = "going by its name";
    const bool is_taken = (has_any(words, "mask") && mask(1, 0, why)) ||
                          (has_any(words, "position,positions,pos,offset") && positions(why));
    const bool matters = !stage_.flow().uses(value_).empty() || stage_.flow().is_measured(value_);
    read_.is_guess = matters;
    if (!is_taken) read_.wire.reason = "the same in every call";
  }

  const StageGraph& stage_;
  const ValueInfo& info_;
  ValueId value_;
  const StepSetting& setting_;
  Shape shape_;
  StepInput read_;
};

}  // namespace

std::optional<TokenInput> find_tokens(const StageGraph& stage, const Indices& free,
                                      const std::vector<Link>& states) {
  std::optional<TokenInput> found;
  std::tuple<bool, bool, double> best;
  for (const std::size_t input : free) {
    const ValueInfo& info = stage.inputs()[input];
    if (holds_floats(info) || info.type.kind != ValueKind::kTensor) continue;
    const StepUses uses = find_step_uses(stage.flow(), stage.facts(), stage.input_value(input), {});
    if (!uses.places.contains(StepUse::kTableRow) || uses.table_rows < 2) continue;
    const bool is_counted_with =
        uses.places.contains(StepUse::kPosition) || uses.places.contains(StepUse::kSummedMask);
    // The logits have a column for each row of the tokens' table.
    const std::tuple merit(has_width(stage, uses.table_rows), !is_counted_with, uses.table_rows);
    const bool is_tied = found && merit == best;
    const auto is_named_so = [](const std::string& name) {
      const std::string words = words_of(name);
      return has_any(words, "input,token,tokens") && !has_any(words, "type,position");
    };
    if (is_tied) found->is_guess = true;
    if (found &&
        (is_tied ? is_named_so(found->wire.input) || !is_named_so(info.name) : merit < best))
      continue;
    best = merit;
    found = {.input = input, .vocabulary = to_integer(uses.table_rows), .is_guess = is_tied};
    found->wire = {.input = info.name, .feed = Feed::kTokens, .type = info.type.element};
    found->wire.reason = fmt::format(
        "tokens: {} looks them up among {}",
        node_text(stage.flow().node(uses.places.at(StepUse::kTableRow))), uses.table_rows);
  }
  if (found) shape_tokens(stage, states, *found);
  return found;
}

std::optional<std::size_t> find_logits(const StageGraph& stage, const std::vector<Link>& states,
                                       const std::vector<std::int32_t>& activations,
                                       std::int64_t vocabulary) {
  std::optional<std::size_t> found;
  std::tuple<bool, bool, bool, std::int32_t> best;
  for (std::size_t output = 0; output < stage.outputs().size(); ++output) {
    const ValueInfo& info = stage.outputs()[output];
    const ValueId value = stage.output_value(output);
    const bool is_float = holds_floats(info) || (info.type.kind == ValueKind::kUnknown &&
                                                 !stage.facts()[value].is_integer);
    if (!is_float || activations[value] == kUnreached || rank_of(info) > 3 ||
        std::ranges::count(states, output, &Link::output) > 0)
      continue;
    const std::int64_t width = rank_of(info) > 0 ? info.type.axes->back().size : kOpenSize;
    // A table may be padded, but a hidden state is far narrower than a vocabulary.
    if (width != kOpenSize && 2 * width <= vocabulary) continue;
    const std::tuple merit(width == vocabulary, width != kOpenSize,
                           stage.flow().layers_after(value) == 0, activations[value]);
    if (found && merit <= best) continue;
    found = output;
    best = merit;
  }
  return found;
}

StepInput read_step_input(const StageGraph& stage, std::size_t input,
                          const std::vector<std::int32_t>& activations,
                          const StepSetting& setting) {
  return StepReader(stage, input, setting).read(activations);
}

InputSketch sketch_of(const Wire& wire, std::int64_t past, std::int64_t added) {
  Shape shape = wire.shape;
  std::ranges::replace(shape, kNewTokens, added);
  std::ranges::replace(shape, kAllTokens, past + added);
  const auto all = [&](std::int64_t value) {
    const std::uint64_t count = element_count(shape).value_or(0);
    return InputSketch{shape,
                       std::vector(count <= kMostKeptFloats ? static_cast<std::size_t>(count) : 0,
                                   static_cast<double>(value))};
  };
  switch (wire.feed) {
    case Feed::kPositions: return added == 1 ? all(past) : InputSketch{shape};
    case Feed::kPastLength: return all(past);
    case Feed::kTotalLength: return all(past + added);
    case Feed::kLastPosition: return all(past + added - 1);
    case Feed::kHasPast: return all(past > 0 ? 1 : 0);
    case Feed::kOne: return all(1);
    default: return {shape};
  }
}

}  // namespace ort_runner
