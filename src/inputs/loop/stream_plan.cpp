#include <algorithm>
#include <utility>

#include "inputs/loop/loop_data.hpp"
#include "inputs/loop/loop_kinds.hpp"
#include "inputs/loop/state_pairs.hpp"
#include "inputs/loop/state_slots.hpp"
#include "inputs/loop/step_inputs.hpp"
#include "inputs/loop/stream/bookkeeping.hpp"
#include "inputs/loop/stream/reset_flags.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/samples/recordings.hpp"
#include "inputs/sizes/shapes.hpp"
#include "inputs/sizes/stated_sizes.hpp"
#include "rules/loop/windows.hpp"

namespace ort_runner {
namespace {

// What one call takes of an axis that a plain run would give a whole clip or text.
std::optional<std::int64_t> chunk_of(AxisRole role, const InputRecipe& input) {
  using enum AxisRole;
  if (role == kAudio) return role_facts(kAudioChunk).size;
  if (role != kFrames && role != kTokens) return std::nullopt;
  return element_kind(input.type) == ElementKind::kFloat ? role_facts(kFrameChunk).size : 1;
}

class StreamPlanner {
 public:
  StreamPlanner(const StageGraph& stage, const std::vector<Link>& states,
                std::vector<ValueInfo> data, const InputSettings& settings,
                std::uint64_t available_bytes)
      : stage_(stage),
        available_bytes_(available_bytes),
        stated_(read_stated_sizes(stage.model())),
        inputs_(std::move(data)) {
    std::vector<ValueInfo> fixed_states;
    for (const Link& link : states) {
      const ValueInfo& input = stage.inputs()[link.input];
      const auto shape = declared_shape(input.type);
      if (shape && element_count(*shape) && settings.archives.empty())
        fixed_states.push_back(input);
    }
    settings_ = settings_for(inputs_, settings);
    if (settings.default_dim == 1 && settings.archives.empty()) take_one_stream(states);
    // Without its states, a window of frames looks like a whole clip.
    for (StatedSize size : std::vector(stated_.by_role)) {
      if (std::exchange(size.role, AxisRole::kFrames) == AxisRole::kFrameChunk)
        stated_.by_role.push_back(size);
    }
    data_count_ = inputs_.size();
    // Their sizes bear on those of the data.
    inputs_.insert(inputs_.end(), fixed_states.begin(), fixed_states.end());
  }

  InputPlan run(std::vector<Warning>& warnings) {
    InputPlan plan = plan_with({}, "");
    if (settings_.archives.empty() && settings_.sizes == Sizes::kTypical) {
      plan = fill_windows(cut_to_chunks(std::move(plan)));
    }
    add_plan_warnings(warnings_, warnings);
    return plan;
  }

 private:
  // The data's first axis is the batch if a state has it too, however much it looks like time.
  void take_one_stream(const std::vector<Link>& states) {
    if (!settings_.shapes.empty() || !settings_.files.empty()) return;
    for (const ValueInfo& input : inputs_) {
      if (rank_of(input) < 2) continue;
      const Axis& first = input.type.axes->front();
      const auto has_it = [&](const Link& link) {
        const auto& axes = stage_.inputs()[link.input].type.axes;
        return axes && std::ranges::count(*axes, first.name, &Axis::name) > 0;
      };
      if (first.is_open() && !first.name.empty() && std::ranges::any_of(states, has_it))
        settings_.dims.emplace(first.name, 1);
    }
  }

  InputPlan plan_with(const Shapes& shapes, const std::string& why) {
    StatedSizes stated = stated_;
    if (!shapes.empty()) stated.of_twins.push_back({shapes, why});
    InputPlan plan =
        plan_inputs(inputs_, settings_, available_bytes_, warnings_, stage_.graph(), stated);
    plan.inputs.resize(data_count_);
    plan.axis_sizes = plan.further_sets.empty() ? agreed_axis_sizes(plan.inputs) : plan.axis_sizes;
    for (PlannedInput& input : plan.inputs) {
      const auto wished = shapes.find(input.recipe.name);
      for (OpenAxis& axis : input.open_axes) {
        // These sizes are this planner's wishes, which only travel as stated ones.
        if (wished != shapes.end() && wished->second[axis.position] != kOpenSize &&
            axis.origin == SizeOrigin::kStated)
          axis.origin = SizeOrigin::kTypical;
      }
    }
    return plan;
  }

  // Gives each axis of a typical size the one that `size_for` has for it, if it has one.
  static Shapes resized(const InputPlan& plan, const auto& size_for) {
    Shapes shapes;
    for (const PlannedInput& input : plan.inputs) {
      for (const OpenAxis& axis : input.open_axes) {
        const std::optional<std::int64_t> size = size_for(input.recipe, axis);
        if (!size || axis.origin != SizeOrigin::kTypical) continue;
        const Shape open(input.recipe.shape.size(), kOpenSize);
        shapes.emplace(input.recipe.name, open).first->second[axis.position] = *size;
      }
    }
    return shapes;
  }

  InputPlan cut_to_chunks(InputPlan plan) {
    const Shapes chunks = resized(plan, [](const InputRecipe& input, const OpenAxis& axis) {
      const auto chunk = chunk_of(axis.role, input);
      return chunk && *chunk < input.shape[axis.position] ? chunk : std::nullopt;
    });
    return chunks.empty() ? std::move(plan) : plan_with(chunks, "typical of a streamed chunk");
  }

  // No sample may be left over between two calls, so an application gives a chunk that ends where
  // the last window does.
  InputPlan fill_windows(InputPlan plan) {
    const auto is_signal = [](const OpenAxis& axis) {
      return role_facts(axis.role).is_sequence && axis.origin == SizeOrigin::kTypical;
    };
    if (std::ranges::none_of(plan.inputs, [&](const PlannedInput& input) {
          return std::ranges::any_of(input.open_axes, is_signal);
        }))
      return plan;
    const auto unread = [&](const InputPlan& planned) {
      return first_window(stage_.graph(), stage_.infer(stage_.sketches(planned)));
    };
    const auto window = unread(plan);
    if (!window || window->unread == 0) return plan;
    for (const std::int64_t change : {window->stride - window->unread, -window->unread}) {
      InputPlan other = plan_with(
          resized(plan,
                  [&](const InputRecipe& input, const OpenAxis& axis) {
                    const std::int64_t size = input.shape[axis.position] + change;
                    return is_signal(axis) && size > 0 ? std::optional(size) : std::nullopt;
                  }),
          fmt::format("a streamed chunk that fills the windows of {}", window->node));
      if (const auto after = unread(other); after && after->unread == 0) return other;
    }
    return plan;
  }

  const StageGraph& stage_;
  std::uint64_t available_bytes_;
  StatedSizes stated_;
  InputSettings settings_;
  std::vector<ValueInfo> inputs_;  // the data, and then the states of a fixed shape
  std::size_t data_count_ = 0;
  std::vector<Warning> warnings_;
};

// A mask that stayed as it is would not cover a cache that grows.
void refuse_decoder(const StageGraph& stage, const std::vector<Link>& states) {
  if (std::ranges::none_of(
          states, [&](const Link& link) { return lengthened_axis(stage, link).has_value(); }))
    return;
  const Indices free = unfed_inputs(stage, states);
  const auto tokens = find_tokens(stage, free, states);
  if (!tokens) return;
  const auto activations = stage.downstream({tokens->input});
  for (const std::size_t input : free) {
    if (input == tokens->input) continue;
    const Wire wire = read_step_input(stage, input, activations, {.has_growing_cache = true}).wire;
    if (wire.feed == Feed::kPlanned) continue;
    throw bad_input(
        "--stream gives each call the same data, but '{}' must follow the tokens so far ({}). Use "
        "--generate.",
        wire.input, wire.reason);
  }
}

void warn_of_dropped_states(const StageGraph& stage, const std::vector<Link>& states,
                            const KeyValues& given, std::vector<Warning>& warnings) {
  if (given.empty()) return;
  Words pairs;
  for (const Link& own : pair_state(stage, {})) {
    if (own.is_guess || std::ranges::count(states, own.input, &Link::input) > 0) continue;
    const StatePair pair = named_pair(own, stage, stage);
    pairs.push_back(fmt::format("'{}' (from '{}')", pair.input, pair.output));
  }
  if (pairs.empty()) return;
  warnings.push_back(
      {"state_frozen",
       fmt::format("The graph shows state in {}, but --state leaves it unfed, so it does not move "
                   "on. Drop the flag to measure the whole stream.",
                   list_text(pairs))});
}

}  // namespace

LoopPlan plan_stream(const StageGraph& stage, const Case& measured, std::uint64_t available_bytes,
                     std::vector<Warning>& warnings) {
  const std::vector<Link> states = pair_state(stage, measured.loop.states);
  if (states.empty()) refuse_for_want_of_state(stage.model(), "--stream");
  refuse_decoder(stage, states);
  check_input_flags(stage.inputs(), {}, measured.inputs, warnings);

  LoopPlan loop;
  Bookkeeping bookkeeping(stage, states, measured.inputs);
  const std::vector<ValueInfo> data = bookkeeping.data_inputs();
  loop.plan = plan_chunks(
      data, settings_for(data, measured.inputs), available_bytes, warnings,
      [&](const InputSettings& settings) {
        return StreamPlanner(stage, states, data, settings, available_bytes).run(warnings);
      });
  settle_reset_flags(stage, states, measured.inputs, loop.plan, warnings);
  bookkeeping.add_to(loop.plan, available_bytes);
  Words guesses;
  Wiring& wiring = loop.wiring;
  wiring.slots =
      state_slots(stage, states, stage.sketches(loop.plan), measured.inputs, {}, guesses);
  check_state_size(wiring.slots, 0, available_bytes);
  WiredStage& wired = wiring.stages.emplace_back();
  for (const ValueInfo& input : stage.inputs()) {
    wired.inputs.push_back({.input = input.name, .source = input.name});
  }
  for (std::size_t slot = 0; slot < states.size(); ++slot) {
    const StatePair& pair = wiring.states.emplace_back(named_pair(states[slot], stage, stage));
    wired.inputs[states[slot].input] = {
        .input = pair.input, .feed = Feed::kSlot, .slot = slot, .reason = pair.reason};
    wired.taps.push_back({pair.output, slot, states[slot].is_first_only});
    if (states[slot].is_guess) guesses.push_back(guess_text(pair));
  }
  bookkeeping.wire(loop.plan, wiring, warnings);
  warn_of_dropped_states(stage, states, measured.loop.states, warnings);
  warn_of_overrides(stage, states, warnings);
  warn_of_guesses(guesses, warnings);
  return loop;
}

}  // namespace ort_runner
