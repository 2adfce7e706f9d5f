#include "inputs/loop/computed_state.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inputs/loop/state_names.hpp"
#include "inputs/loop/stream/reset_flags.hpp"
#include "rules/loop/step_uses.hpp"

namespace ort_runner {
namespace {

// An input that goes through this many more layers than any other is what the model is about.
constexpr std::int32_t kClearlyDeeper = 2;

// From the least telling to the most.
enum class Update : std::uint8_t {
  kComputed,  // the output depends on the input
  kSummed,
  kDecayed,
  kCounted,
  kLooped,
  kDelayed,   // it is a copy of another input
  kFollowed,  // it is what gets appended to the input
};

struct PossiblePair {
  std::size_t output = 0;
  std::size_t input = 0;
  Update update = Update::kComputed;
  bool is_read_on = false;  // the same call computes another output from it
  Fit fit = Fit::kNone;
  std::int32_t distance = 0;
  std::size_t likeness = 0;
  bool is_named_so = false;

  // Signs of state: the model's result is not read by later nodes, and is not a count or a copy.
  bool has_signs() const { return is_read_on || update >= Update::kCounted; }
  auto evidence() const { return std::tuple(has_signs(), update, fit); }
  auto merit() const { return std::tuple(evidence(), -distance, likeness); }
};

Update update_of(Carry carry) {
  switch (carry) {
    case Carry::kRewritten:
    case Carry::kSummed: return Update::kSummed;
    case Carry::kDecayed: return Update::kDecayed;
    case Carry::kCounted: return Update::kCounted;
    case Carry::kLooped: return Update::kLooped;
    default: return Update::kComputed;
  }
}

std::string reason_of(const PossiblePair& match) {
  constexpr std::array kHow{"is computed from the input",
                            "is the input plus new data",
                            "is a weighted sum of the input and new data",
                            "is the input plus a fixed step",
                            "is the input after a Loop has updated it",
                            "is a copy of another input",
                            "is the newest part of what is appended to the input"};
  return fmt::format("the output {}{}", kHow.at(static_cast<std::size_t>(match.update)),
                     match.is_read_on ? ", and another output depends on it" : "");
}

class ComputedState {
 public:
  explicit ComputedState(const Unpaired& left)
      : left_(left), stage_(left.stage), flow_(left.stage.flow()) {}

  std::vector<Link> run() && {
    for (const std::size_t input : left_.inputs) find_matches(input);
    if (matches_.empty()) return {};
    std::ranges::stable_sort(matches_, std::greater(), &PossiblePair::merit);
    choose_signal();
    std::erase_if(matches_, [&](const PossiblePair& match) { return is_result(match); });
    assign();
    keep_a_result();
    std::vector<Link> links;
    for (const PossiblePair& match : chosen_) {
      links.push_back({match.output, match.input, reason_of(match), is_guess(match)});
      const auto& trails = left_.trails[match.input];
      if (trails.contains(match.output)) links.back().trail = trails.at(match.output);
    }
    return links;
  }

 private:
  std::int32_t layers(std::size_t input) const {
    return flow_.layers_after(stage_.input_value(input));
  }

  bool is_looked_up(std::size_t input) const {
    return !holds_floats(stage_.inputs()[input]) &&
           find_step_uses(flow_, stage_.facts(), stage_.input_value(input), {})
               .places.contains(StepUse::kTableRow);
  }

  std::optional<std::size_t> copied_input(std::size_t output) const {
    for (std::size_t input = 0; input < left_.trails.size(); ++input) {
      const auto trail = left_.trails[input].find(output);
      if (trail != left_.trails[input].end() && trail->second.carry == Carry::kCopied) return input;
    }
    return std::nullopt;
  }

  bool is_computed_with(ValueId value, std::size_t except_for) const {
    const ValueId own = stage_.output_value(except_for);
    const std::vector<std::int32_t> distance = flow_.distances({&value, 1});
    for (std::size_t other = 0; other < stage_.outputs().size(); ++other) {
      const ValueId result = stage_.output_value(other);
      if (result != own && distance[result] > 0) return true;
    }
    return false;
  }

  bool is_read_on(std::size_t output) {
    const auto [held, is_new] = read_on_.emplace(output, false);
    if (!is_new) return held->second;
    for (const ValueId source : flow_.sources(stage_.output_value(output))) {
      const Node* maker = flow_.producer(source);
      const bool is_made_here = maker != nullptr && stage_.facts()[source].from_values &&
                                flow_.sources(source).size() == 1;
      if (is_made_here && is_computed_with(source, output)) return held->second = true;
    }
    return false;
  }

  // Whether a Concat puts what the output is made of after the input.
  bool follows(std::size_t output, std::size_t input) const {
    const std::vector<ValueId> parts = flow_.sources(stage_.output_value(output));
    return std::ranges::any_of(parts, [&](ValueId part) {
      if (!stage_.facts()[part].from_values) return false;
      return std::ranges::any_of(flow_.uses(part), [&](const Operand& use) {
        const Node& node = flow_.node(use);
        const NodeView view(node, stage_.facts());
        return node.op == "Concat" && use.position > 0 &&
               std::ranges::count(flow_.sources(node.inputs[0]), stage_.input_value(input)) > 0 &&
               view.in(0).size(view.number("axis", 0)).is_known();
      });
    });
  }

  std::optional<Update> update_between(std::size_t output, std::size_t input,
                                       std::int32_t distance) const {
    const auto& trails = left_.trails[input];
    const auto trail = trails.find(output);
    if (distance == kUnreached) {
      if (follows(output, input)) return Update::kFollowed;
      const bool is_delayed = stage_.fit(output, input) == Fit::kExact && copied_input(output) &&
                              left_.inputs.size() == stage_.inputs().size() &&
                              is_computed_with(stage_.input_value(input), output);
      return is_delayed ? std::optional(Update::kDelayed) : std::nullopt;
    }
    if (trail != trails.end() && trail->second.carry == Carry::kCopied) return std::nullopt;
    const Update update =
        trail == trails.end() ? Update::kComputed : update_of(trail->second.carry);
    // An integer is state only if it counts up. A length that layers shorten is a result.
    const bool is_count =
        update == Update::kCounted || (update == Update::kSummed && distance <= 2);
    return holds_floats(stage_.inputs()[input]) || is_count ? std::optional(update) : std::nullopt;
  }

  void find_matches(std::size_t input) {
    std::vector<std::int32_t> distances;
    for (const std::size_t output : left_.outputs) {
      const Fit fit = stage_.fit(output, input);
      if (fit == Fit::kNone) continue;
      if (distances.empty()) distances = stage_.downstream({input});
      const std::int32_t distance = distances[stage_.output_value(output)];
      const auto update = update_between(output, input, distance);
      if (!update || (*update != Update::kCounted && is_looked_up(input))) continue;
      const std::string& made = stage_.outputs()[output].name;
      const std::string& taken = stage_.inputs()[input].name;
      const std::size_t likeness = name_likeness(made, taken);
      matches_.push_back({output, input, *update, is_read_on(output), fit, distance, likeness,
                          names_state(taken) && (likeness > 0 || names_state(made))});
    }
  }

  const PossiblePair* best_of(std::size_t input) const {
    const auto found = std::ranges::find(matches_, input, &PossiblePair::input);
    return found == matches_.end() ? nullptr : &*found;
  }

  // Whether the input reaches a result by a way that leaves out the output it might be paired with.
  bool bypasses(const PossiblePair& match) const {
    const ValueId own = stage_.output_value(match.output);
    const std::vector<ValueId> parts = flow_.sources(own);
    std::set<ValueId> seen(parts.begin(), parts.end());
    std::vector<ValueId> waiting{stage_.input_value(match.input)};
    while (!waiting.empty()) {
      const ValueId value = waiting.back();
      waiting.pop_back();
      for (const Operand& use : flow_.uses(value)) {
        for (const ValueId result : flow_.results(use)) {
          if (seen.insert(result).second) waiting.push_back(result);
        }
      }
    }
    for (const ValueId part : parts) seen.erase(part);
    return std::ranges::any_of(left_.outputs, [&](std::size_t output) {
      return seen.contains(stage_.output_value(output));
    });
  }

  // A single number beside the data is a setting, such as a rate or a strength.
  bool may_be_signal(std::size_t input) const {
    const ValueInfo& info = stage_.inputs()[input];
    if (layers(input) == kUnreached || only_gates(stage_, input)) return false;
    if (!holds_floats(info) && is_looked_up(input)) return true;
    return rank_of(info) > 1 ||
           (holds_floats(info) && stage_.facts()[stage_.input_value(input)].count().value != 1);
  }

  // Some input brings each call's new data, and that one is no state.
  void choose_signal() {
    Indices inputs(left_.inputs.begin(), left_.inputs.end());
    if (std::ranges::any_of(inputs, [&](std::size_t input) { return may_be_signal(input); })) {
      std::erase_if(inputs, [&](std::size_t input) {
        return !may_be_signal(input) && best_of(input) == nullptr;
      });
    }
    std::int32_t deepest = 0;
    for (const std::size_t input : inputs) deepest = std::max(deepest, layers(input));
    const auto by_graph = [&](std::size_t input) {
      const PossiblePair* best = best_of(input);
      const bool is_deep = layers(input) > deepest - kClearlyDeeper;
      if (best == nullptr) return std::tuple(true, true, true, true);
      return std::tuple(false, is_deep, !best->has_signs(), best->is_read_on && bypasses(*best));
    };
    const auto by_habit = [&](std::size_t input) {
      const PossiblePair* best = best_of(input);
      return std::tuple(!names_state(stage_.inputs()[input].name),
                        best == nullptr ? 0 : -static_cast<int>(best->update), layers(input));
    };
    std::vector<std::tuple<bool, bool, bool, bool>> scores;
    for (const std::size_t input : inputs) scores.push_back(by_graph(input));
    const auto top = std::ranges::max(scores);
    Indices tied;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (scores[i] == top) tied.push_back(inputs[i]);
    }
    signal_ = *std::ranges::max_element(tied, {}, by_habit);
    if (best_of(signal_) != nullptr && tied.size() > 1) doubtful_.insert(tied.begin(), tied.end());
  }

  // Whether `side` has one number for each position of `input`, as a mask or a noise map has.
  bool annotates(std::size_t side, std::size_t input) const {
    const auto own = declared_shape(stage_.inputs()[side].type);
    const auto other = declared_shape(stage_.inputs()[input].type);
    if (!own || !other || own == other || own->size() > other->size()) return false;
    bool has_places = false;
    for (std::size_t axis = 1; axis < own->size(); ++axis) {
      if ((*own)[axis] == 1) continue;
      if ((*own)[axis] != (*other)[axis]) return false;
      has_places = true;
    }
    return has_places;
  }

  // Whether data that does not depend on the input is subtracted from it, as an echo would be.
  bool has_part_taken_off(const PossiblePair& match) const {
    if (match.update != Update::kSummed) return false;
    const Operand& sum = left_.trails[match.input].at(match.output).at;
    const Node& node = flow_.node(sum);
    return node.op == "Sub" && sum.position == 0 &&
           NodeView(node, stage_.facts()).in(1).from_values &&
           stage_.downstream({match.input})[node.inputs[1]] == kUnreached;
  }

  // Whether the output is more likely what the model is for.
  bool is_result(const PossiblePair& match) const {
    if (match.input == signal_) return true;
    if (match.is_named_so) return false;
    if (match.update < Update::kDecayed && annotates(signal_, match.input)) return true;
    // The signal itself, masked or with an echo taken off.
    if (match.update == Update::kComputed && left_.trails[signal_].contains(match.output))
      return true;
    if (has_part_taken_off(match)) return true;
    if (match.has_signs()) return false;
    const bool is_plain_sum = match.update != Update::kComputed && layers(match.input) <= 1;
    if (is_plain_sum) return false;
    // A second channel goes through the same layers as the first, and comes out in its shape.
    return layers(match.input) > layers(signal_) || stage_.fit(match.output, signal_) != Fit::kNone;
  }

  bool is_chosen(std::size_t output) const {
    return std::ranges::count(chosen_, output, &PossiblePair::output) > 0;
  }

  bool are_rivals(const PossiblePair& match, const PossiblePair& other) const {
    return other.input == match.input && !is_chosen(other.output) &&
           (match.has_signs() ? other.evidence() == match.evidence() : !other.has_signs());
  }

  void assign() {
    for (const PossiblePair& match : matches_) {
      if (!is_chosen(match.output) &&
          std::ranges::count(chosen_, match.input, &PossiblePair::input) == 0) {
        chosen_.push_back(match);
      }
    }
    for (PossiblePair& match : chosen_) {
      for (const PossiblePair& other : matches_) {
        const bool is_as_near = !match.has_signs() || other.distance == match.distance;
        if (are_rivals(match, other) && is_as_near && other.likeness > match.likeness)
          match = other;
      }
    }
  }

  void keep_a_result() {
    const bool has_result = std::ranges::any_of(left_.outputs, [&](std::size_t output) {
      return !is_chosen(output) && !copied_input(output);
    });
    if (!has_result && !chosen_.empty() && !chosen_.back().is_named_so) chosen_.pop_back();
  }

  bool is_guess(const PossiblePair& match) const {
    if (!match.has_signs() || match.update == Update::kDelayed) return true;
    const bool is_only_read_on = match.update < Update::kDecayed && !match.is_named_so;
    if (is_only_read_on && (layers(match.input) > layers(signal_) || bypasses(match))) return true;
    return doubtful_.contains(match.input) ||
           std::ranges::any_of(matches_, [&](const PossiblePair& other) {
             const bool competes = (other.input == match.input) != (other.output == match.output);
             return competes && other.evidence() == match.evidence() &&
                    other.distance == match.distance;
           });
  }

  const Unpaired& left_;
  const StageGraph& stage_;
  const Flow& flow_;
  std::map<std::size_t, bool> read_on_;
  std::vector<PossiblePair> matches_;  // the best first
  std::vector<PossiblePair> chosen_;
  std::size_t signal_ = 0;
  std::set<std::size_t> doubtful_;  // inputs that may be the signal just as well
};

}  // namespace

std::vector<Link> pair_computed_state(const Unpaired& left) { return ComputedState(left).run(); }

}  // namespace ort_runner
