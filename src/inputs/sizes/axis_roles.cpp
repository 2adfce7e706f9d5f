#include "inputs/sizes/axis_roles.hpp"

#include <algorithm>
#include <cmath>

#include "inputs/sizes/name_words.hpp"
#include "rules/axis_uses.hpp"

namespace ort_runner {
namespace {

// Large enough to survive a network's strides, so that the axis can be followed to the end.
constexpr std::int64_t kProbeSize = 2048;
constexpr std::int64_t kMostColours = 3;
constexpr std::int64_t kMostAudioChannels = 2;
// From MFCCs to a filter bank. Anything wider is an embedding, or the odd bins of a transform.
constexpr std::int64_t kFewestBands = 13;
constexpr std::int64_t kMostBands = 128;

class RoleReader {
 public:
  RoleReader(const Graph& graph, const std::vector<PlannedInput>& inputs, const AxisTable& table)
      : graph_(graph),
        inputs_(inputs),
        table_(table),
        roles_(table.variables().size()),
        home_slots_(roles_.size()),
        open_positions_(inputs.size()),
        is_leading_(roles_.size()) {
    table.apply(inputs_);
    for (const AxisSlot& slot : table.slots()) {
      // The input with the most axes tells the role best: a mask has fewer than what it masks.
      const AxisSlot*& home = home_slots_[slot.variable];
      if (home == nullptr || shape_of(*home).size() < shape_of(slot).size()) home = &slot;
      if (slot.position == 0 && shape_of(slot).size() > 1) is_leading_[slot.variable] = true;
      if (slot.position > 0 && !table.variables()[slot.variable].is_pinned) {
        open_positions_[slot.input].push_back(slot.position);
      }
    }
  }

  std::vector<AxisRole> read(const KnownValues& steering, Inference& inference) {
    probe(steering, inference);
    settle([&](const AxisSlot& slot) { return by_use_or_name(slot); });
    find_new_tokens();
    for (const auto& [a, b] : ties_) {
      const bool a_is_known = roles_[a] != kUnknown;
      AxisRole& other = roles_[a_is_known ? b : a];
      // A mask that meets the new tokens may cover the cache as well.
      const AxisRole role = roles_[a_is_known ? a : b];
      if (other == kUnknown && role != kNewTokens) other = role;
    }
    settle([&](const AxisSlot& slot) { return by_shape(slot); });
    find_chunks();
    return roles_;
  }

 private:
  using enum AxisRole;

  const Shape& shape_of(const AxisSlot& slot) const { return inputs_[slot.input].recipe.shape; }
  std::string axis_words(const AxisSlot& slot) const {
    const auto& axes = inputs_[slot.input].declared.axes;
    return words_of(axes ? axes->at(slot.position).name : "");
  }
  std::string input_words(const AxisSlot& slot) const {
    return words_of(inputs_[slot.input].recipe.name);
  }
  bool is_float(std::size_t input) const {
    return element_kind(inputs_[input].recipe.type) == ElementKind::kFloat;
  }

  // The elements at one position of the open axes: channels, bands or features.
  double depth(const AxisSlot& slot) const {
    const Shape& shape = shape_of(slot);
    double elements = 1;
    for (std::size_t at = 0; at < shape.size(); ++at) {
      const bool is_open =
          at == slot.position || std::ranges::count(open_positions_[slot.input], at) > 0;
      // An image without a batch starts with its colours.
      const bool is_batch =
          at == 0 && (shape.size() != 3 || open_positions_[slot.input].size() < 2);
      if (!is_open && !is_batch) elements *= static_cast<double>(shape[at]);
    }
    return elements;
  }

  void settle(const auto& role_of) {
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      if (roles_[i] == kUnknown && home_slots_[i] != nullptr) roles_[i] = role_of(*home_slots_[i]);
    }
  }

  // Each inner axis gets a size of its own, so that a conflict shows which two must be equal.
  void probe(const KnownValues& steering, Inference& inference) {
    AxisTable probed = table_;
    std::uint64_t leading = 0;
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      AxisVariable& variable = probed.variable(i);
      if (is_leading_[i] && i < kOwnBits) leading |= AxisTable::bit(i);
      if (is_leading_[i] || variable.is_pinned || variable.name_says_batch()) continue;
      variable.size = kProbeSize + (static_cast<std::int64_t>(i) * kProbeSize / 8);
    }
    describe_inputs(graph_, inputs_, probed, steering, inference);
    inference.run([&](const Conflict& conflict) {
      const bool must_be_equal =
          conflict.kind == Conflict::Kind::kEqual || conflict.kind == Conflict::Kind::kBroadcast;
      if (must_be_equal && conflict.got.slot >= 0 && conflict.wanted.slot >= 0) {
        ties_.emplace_back(table_.slots()[conflict.got.slot].variable,
                           table_.slots()[conflict.wanted.slot].variable);
      }
      return false;
    });
    usages_ = find_axis_uses(graph_, inference, leading);
  }

  AxisRole side(const AxisSlot& slot, bool is_small) const {
    if (depth(slot) > kMostColours) return kMapSide;
    return is_small ? kCropSide : kImageSide;
  }

  AxisRole sequence(const AxisSlot& slot) const {
    const double width = depth(slot);
    const bool has_bands =
        width >= kFewestBands && (width <= kMostBands || std::fmod(width, 2) == 1);
    return has_bands && is_float(slot.input) ? kFrames : kTokens;
  }

  bool has_colours(const AxisSlot& slot) const {
    const Shape& shape = shape_of(slot);
    return shape.size() == 4 && (shape[1] == kMostColours || shape[3] == kMostColours);
  }

  AxisUsage usage_of(const AxisSlot& slot) const {
    return slot.variable < kOwnBits ? usages_.at(slot.variable) : AxisUsage();
  }

  // Whether attention runs along the input's first axis, and along no other.
  bool is_sequence_first(std::size_t input) const {
    std::optional<std::size_t> first;
    for (const AxisSlot& slot : table_.slots()) {
      const AxisVariable& variable = table_.variables()[slot.variable];
      if (slot.input != input || variable.is_pinned || !usage_of(slot).is_mixed) continue;
      if (slot.position == 0 && !variable.name_says_batch()) first = slot.variable;
      if (slot.variable != first) return false;
    }
    return first.has_value();
  }

  AxisRole by_use_or_name(const AxisSlot& slot) const {
    const AxisVariable& variable = table_.variables()[slot.variable];
    if (variable.name_says_batch()) return kBatch;
    if (variable.is_pinned) return kUnknown;
    const AxisUsage usage = usage_of(slot);
    const bool is_named_cache = has_any(axis_words(slot), "past,cache") &&
                                !has_any(axis_words(slot), "encoder") &&
                                variable.expression.empty();
    if (is_named_cache) return kCache;
    const bool is_per_step = usage.use == AxisUse::kNone || usage.use == AxisUse::kSteps ||
                             usage.use == AxisUse::kLookup;
    // Tokens have one axis fewer than their embeddings.
    const std::size_t rank = shape_of(slot).size() + (is_float(slot.input) ? 0 : 1);
    if (is_per_step && rank > 1 && is_sequence_first(slot.input)) {
      if (slot.position == 0) return sequence(slot);
      if (slot.position == 1 && rank == 3 && by_name(slot) == kUnknown) return kBatch;
    }
    switch (usage.use) {
      case AxisUse::kBatch: return kBatch;
      case AxisUse::kWindow:
        if (has_colours(slot)) return usage.ends_pooled ? kCropSide : kImageSide;
        return depth(slot) <= kMostAudioChannels ? kAudio : sequence(slot);
      case AxisUse::kPlane: return side(slot, usage.ends_pooled);
      case AxisUse::kPatches: return side(slot, true);
      case AxisUse::kVolume: return kMapSide;
      case AxisUse::kSteps:
        // A signal that is cut into frames by plain indexing is first seen by its filter bank.
        return shape_of(slot).size() <= 2 && by_name(slot) == kAudio ? kAudio : sequence(slot);
      case AxisUse::kLookup: return kTokens;
      case AxisUse::kCache: return kCache;
      case AxisUse::kNone: break;
    }
    const AxisRole named = by_name(slot);
    return named == kUnknown && is_leading_[slot.variable] ? kBatch : named;
  }

  AxisRole by_name(const AxisSlot& slot) const {
    const std::string axis = axis_words(slot);
    const std::string input = input_words(slot);
    const bool is_last = slot.position + 1 == shape_of(slot).size();
    const bool is_signal = is_float(slot.input) && is_last && depth(slot) <= kMostAudioChannels;
    if (is_signal && (has_any(input, "audio,wav,wave,waveform,waveforms,pcm,speech") ||
                      (has_any(axis, "samples") && slot.position > 0))) {
      return names_a_length(input) ? kUnknown : kAudio;
    }
    if (has_any(axis, "height,width") && shape_of(slot).size() > 2) return side(slot, false);
    if (has_any(axis, "seq,seqlen,sequence,tokens")) return sequence(slot);
    // The frames of a video are few, and each is a whole image.
    return has_any(axis, "frames,time") && shape_of(slot).size() <= 3 ? sequence(slot) : kUnknown;
  }

  AxisRole by_shape(const AxisSlot& slot) const {
    if (table_.variables()[slot.variable].is_pinned) return kUnknown;
    const Shape& shape = shape_of(slot);
    const std::size_t open = open_positions_[slot.input].size();
    const ElementType type = inputs_[slot.input].recipe.type;
    if (open == 2 && shape.size() >= 3 && shape.size() <= 4 && depth(slot) == kMostColours) {
      return kImageSide;
    }
    // There is one length for each item of the batch.
    if (shape.size() == 1 && (names_a_length(input_words(slot)) || counts_steps(input_words(slot))))
      return kBatch;
    if (open != 1) return kUnknown;
    if (shape.size() == 2 && (type == ElementType::kInt64 || type == ElementType::kInt32)) {
      return kTokens;
    }
    if (shape.size() == 4 && slot.position == 2 && has_any(input_words(slot), "past")) {
      return kCache;
    }
    return shape.size() == 3 && depth(slot) >= kFewestBands ? sequence(slot) : kUnknown;
  }

  // A decoder that is given a cache takes one token at a time.
  void find_new_tokens() {
    bool has_cache = false;
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      has_cache |= roles_[i] == kCache && table_.variables()[i].size > 0;
    }
    for (const AxisSlot& slot : table_.slots()) {
      AxisRole& role = roles_[slot.variable];
      const bool is_context =
          has_any(axis_words(slot) + input_words(slot), "encoder,total,mask,past");
      if (has_cache && !is_context && (role == kTokens || role == kFrames)) role = kNewTokens;
    }
  }

  // A model that hands back a state for its next call takes its signal in short chunks.
  void find_chunks() {
    const auto is_signal = [](AxisRole role) { return role == kAudio || role == kFrames; };
    std::vector<bool> may_be_state(inputs_.size(), true);
    for (const AxisSlot& slot : table_.slots()) {
      const AxisRole role = roles_[slot.variable];
      if (role != kBatch && role != kUnknown) may_be_state[slot.input] = false;
    }
    bool streams = false;
    for (std::size_t i = 0; i < inputs_.size() && !streams; ++i) {
      const auto declared = declared_shape(inputs_[i].declared);
      if (!may_be_state[i] || !is_float(i) || !declared || declared->size() < 2) continue;
      streams = std::ranges::any_of(graph_.declared_outputs, [&](const auto& output) {
        return std::ranges::equal(*declared, output.second, [](std::int64_t in, std::int64_t out) {
          return in == out || (out == kOpenSize && in == 1);
        });
      });
    }
    for (AxisRole& role : roles_) {
      if (streams && is_signal(role)) role = role == kAudio ? kAudioChunk : kFrameChunk;
    }
  }

  // The variables after these share a bit, so the graph cannot tell them apart.
  static constexpr std::size_t kOwnBits = 63;

  const Graph& graph_;
  std::vector<PlannedInput> inputs_;
  const AxisTable& table_;
  std::vector<AxisRole> roles_;
  std::vector<const AxisSlot*> home_slots_;               // by variable
  std::vector<std::vector<std::size_t>> open_positions_;  // by input, after its first axis
  std::vector<bool> is_leading_;
  std::vector<std::pair<std::size_t, std::size_t>> ties_;
  AxisUsages usages_;
};

}  // namespace

std::vector<AxisRole> find_roles(const Graph& graph, const std::vector<PlannedInput>& inputs,
                                 const AxisTable& table, const KnownValues& steering,
                                 Inference& inference) {
  if (table.variables().empty()) return {};
  return RoleReader(graph, inputs, table).read(steering, inference);
}

}  // namespace ort_runner
