#include "inputs/loop/state_pairs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/error.hpp"
#include "inputs/loop/computed_state.hpp"
#include "inputs/loop/state_names.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

std::string carried_reason(const StageGraph& stage, const Trail& trail) {
  const Node& node = stage.flow().node(trail.at);
  std::string_view how = "{} writes into it";
  if (trail.is_lengthened)
    how = trail.is_cut ? "{} extends it, and a part is kept" : "{} extends it";
  if (trail.carry == Carry::kOperatorOwn) how = "it is the state of {}";
  return fmt::format(fmt::runtime(how), node_text(node));
}

class Pairing {
 public:
  explicit Pairing(const StageGraph& stage) : stage_(stage), left_{.stage = stage} {
    for (std::size_t i = 0; i < stage.outputs().size(); ++i) left_.outputs.insert(i);
    for (std::size_t i = 0; i < stage.inputs().size(); ++i) {
      left_.inputs.insert(i);
      const auto trails = follow_carriers(stage.flow(), stage.facts(), stage.input_value(i));
      auto& reached = left_.trails.emplace_back();
      for (std::size_t output = 0; output < stage.outputs().size(); ++output) {
        const auto trail = trails.find(stage.output_value(output));
        if (trail != trails.end()) reached.emplace(output, trail->second);
      }
    }
  }

  // The flags are applied last, so that removing a pair does not free its ends for a new one.
  std::vector<Link> run(const KeyValues& given) && {
    take_carried();
    take_made_once();
    for (Link& link : pair_computed_state(left_)) take(std::move(link));
    found_ = links_;
    for (const auto& [output, input] : given) take_given(output, input);
    std::ranges::sort(links_, {}, &Link::input);
    return std::move(links_);
  }

 private:
  void take(Link link) {
    left_.inputs.erase(link.input);
    left_.outputs.erase(link.output);
    links_.push_back(std::move(link));
  }

  void take_given(const std::string& output_name, const std::string& input_name) {
    const auto output = position_of(stage_.outputs(), output_name);
    const auto input = position_of(stage_.inputs(), input_name);
    std::erase_if(links_,
                  [&](const Link& link) { return link.output == output || link.input == input; });
    if (!output || !input) return;
    Link link{*output, *input, "given by --state"};
    link.is_first_only = making_branch(*output).has_value();
    link.overrules_graph = std::ranges::any_of(found_, [&](const Link& own) {
      return !own.is_guess && (own.output == *output) != (own.input == *input);
    });
    for (const auto& [reached, trail] : left_.trails[*input]) {
      // Even a wrong pair grows as its input does.
      if (reached == output || (!link.trail && trail.is_lengthened)) link.trail = trail;
    }
    links_.push_back(std::move(link));
  }

  bool is_sure(std::size_t output, std::size_t input, const Trail& trail) const {
    if (trail.carry < Carry::kSpliced || stage_.fit(output, input) == Fit::kNone) return false;
    if (trail.carry == Carry::kOperatorOwn) return true;
    const bool outgrows = trail.is_lengthened && !trail.is_cut && trail.length.is_known();
    // If this is the model's only output, it is the result and not state.
    return !outgrows && stage_.outputs().size() > 1;
  }

  void take_carried() {
    std::vector<Link> found;
    for (const std::size_t input : left_.inputs) {
      for (const auto& [output, trail] : left_.trails[input]) {
        if (!is_sure(output, input, trail)) continue;
        found.push_back({output, input, carried_reason(stage_, trail), false, false, trail});
      }
    }
    const auto merit = [&](const Link& link) {
      const Trail& trail = *link.trail;
      const bool is_oldest = trail.at.position == 0;
      const ValueType& taken = stage_.inputs()[link.input].type;
      // A window of a fixed size is a better match than an open axis that could take it too.
      const bool is_window = trail.is_cut && trail.length.is_known() && !trail.keeps_less;
      return std::tuple(
          trail.carry, is_window, trail.keeps_head != is_oldest,
          fit_of(stage_.outputs()[link.output].type, taken), is_oldest,
          name_likeness(stage_.outputs()[link.output].name, stage_.inputs()[link.input].name));
    };
    std::ranges::stable_sort(found, std::greater(), merit);
    std::set<std::size_t> splices;  // of the two things that a node joins, one is new
    for (Link& link : found) {
      if (!left_.inputs.contains(link.input) || !left_.outputs.contains(link.output)) continue;
      if (link.trail->carry == Carry::kSpliced && !splices.insert(link.trail->at.node).second) {
        continue;
      }
      take(std::move(link));
    }
  }

  // For an output that only one branch of an If computes: the If's condition, and that branch.
  std::optional<std::pair<ValueId, bool>> making_branch(std::size_t output) const {
    const ValueId value = stage_.output_value(output);
    const Node* node = stage_.flow().producer(value);
    if (node == nullptr || node->op != "If") return std::nullopt;
    const std::size_t count = node->outputs.size();
    if (node->inputs.size() != 1 + (2 * count)) return std::nullopt;
    const auto at =
        static_cast<std::size_t>(std::ranges::find(node->outputs, value) - node->outputs.begin());
    const auto is_computed = [&](ValueId result) {
      if (result == kNoValue || !stage_.facts()[result].from_values) return false;
      const Node* maker = stage_.flow().producer(result);
      return maker != nullptr &&
             (maker->op != "Identity" || stage_.flow().producer(maker->inputs.at(0)) != nullptr);
    };
    const bool in_then = is_computed(node->inputs[1 + at]);
    if (in_then == is_computed(node->inputs[1 + count + at])) return std::nullopt;
    return std::pair(node->inputs[0], in_then);
  }

  // A merged decoder makes its cross-attention cache in one branch, and reads it in the other.
  void take_made_once() {
    Ends outputs{stage_};
    std::optional<std::pair<ValueId, bool>> maker;
    for (const std::size_t output : left_.outputs) {
      const auto branch = making_branch(output);
      if (!branch) continue;
      maker = branch;
      outputs.positions.push_back(output);
    }
    if (!maker || links_.empty()) return;
    Ends inputs{stage_};
    for (const std::size_t input : left_.inputs) {
      if (only_branch_reading(stage_, input, maker->first) == !maker->second) {
        inputs.positions.push_back(input);
      }
    }
    for (Link& link : link_by_use(outputs, inputs)) {
      link.reason = "made once, by the first call; " + link.reason;
      link.is_first_only = true;
      take(std::move(link));
    }
  }

  const StageGraph& stage_;
  Unpaired left_;
  std::vector<Link> links_;
  std::vector<Link> found_;  // by the graph alone
};

}  // namespace

void check_given_states(const KeyValues& given, const std::vector<const ModelInfo*>& models) {
  std::vector<ValueInfo> outputs;
  for (const ModelInfo* model : models) {
    outputs.insert(outputs.begin(), model->outputs.begin(), model->outputs.end());
  }
  const std::vector<ValueInfo>& inputs = models.back()->inputs;
  KeyValues feeders;
  for (const auto& [output_name, input_name] : given) {
    const auto output = position_of(outputs, output_name);
    const auto input = position_of(inputs, input_name);
    if (!output && position_of(inputs, output_name)) {
      throw bad_input(
          "--state names '{}', which is not an output of the model. The output comes first: "
          "--state OUTPUT=INPUT.",
          output_name);
    }
    if (!output) refuse_unknown_name("--state", output_name, "output", outputs);
    if (!input && input_name == kNoInput) continue;
    if (!input) refuse_unknown_name("--state", input_name, "input", inputs);
    if (fit_of(outputs[*output].type, inputs[*input].type) == Fit::kNone) {
      throw bad_input(
          "--state cannot feed '{}', which is {}, to '{}', which takes {}. Name two tensors of one "
          "type and shape; --list-io shows them.",
          output_name, tensor_text(outputs[*output].type), input_name,
          tensor_text(inputs[*input].type));
    }
    if (const auto [other, is_new] = feeders.emplace(input_name, output_name); !is_new) {
      throw bad_input("--state feeds both '{}' and '{}' to '{}'. Keep one.", other->second,
                      output_name, input_name);
    }
  }
}

bool may_have_state(const ModelInfo& model) {
  // One input must be left to bring something new.
  return model.inputs.size() > 1 && std::ranges::any_of(model.outputs, [&](const ValueInfo& made) {
           return std::ranges::any_of(model.inputs, [&](const ValueInfo& taken) {
             return fit_of(made.type, taken.type) != Fit::kNone;
           });
         });
}

std::vector<Link> pair_state(const StageGraph& stage, const KeyValues& given) {
  return Pairing(stage).run(given);
}

Indices unfed_inputs(const StageGraph& stage, const std::vector<Link>& states) {
  Indices unfed;
  for (std::size_t input = 0; input < stage.inputs().size(); ++input) {
    if (std::ranges::count(states, input, &Link::input) == 0) unfed.push_back(input);
  }
  return unfed;
}

StatePair named_pair(const Link& link, const StageGraph& from, const StageGraph& to) {
  return {from.outputs()[link.output].name, to.inputs()[link.input].name,
          (link.is_guess ? "a guess: " : "") + link.reason};
}

std::string guess_text(const StatePair& pair) {
  return fmt::format("'{}' feeds '{}' (--state sets another pair)", pair.output, pair.input);
}

void warn_of_guesses(const Words& guesses, std::vector<Warning>& warnings) {
  if (guesses.empty()) return;
  warnings.push_back(
      {"guessed_wiring",
       fmt::format(
           "The graph does not say what every input should get, so ort_runner guessed that {}.",
           list_text(guesses))});
}

void warn_of_overrides(const StageGraph& stage, const std::vector<Link>& states,
                       std::vector<Warning>& warnings) {
  Words inputs;
  for (const Link& link : states) {
    if (link.overrules_graph) inputs.push_back(stage.inputs()[link.input].name);
  }
  if (inputs.empty()) return;
  warnings.push_back(
      {"state_overruled",
       fmt::format("--state feeds {} from an output that the graph does not pair it with. "
                   "Run without the flag to see the graph's pairs and their reasons.",
                   list_text(inputs))});
}

void refuse_for_want_of_state(const ModelInfo& model, std::string_view flag) {
  throw bad_input(
      "{} found no state in '{}': no output is the next value of an input. If one is, name the two "
      "with --state OUTPUT=INPUT. {}",
      flag, std::filesystem::path(model.file.path).filename().string(),
      flag == "--generate" ? "A decoder needs its cache: give the folder of an export that has one."
                           : "If none is, measure it without --stream.");
}

}  // namespace ort_runner
