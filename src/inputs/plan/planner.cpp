#include "inputs/plan/planner.hpp"

#include <set>

#include "core/text.hpp"
#include "inputs/plan/overrides.hpp"
#include "inputs/plan/size_values.hpp"
#include "inputs/plan/value_choice.hpp"
#include "inputs/sizes/axis_roles.hpp"
#include "inputs/sizes/real_sizes.hpp"
#include "inputs/sizes/shapes.hpp"
#include "inputs/sizes/working_memory.hpp"
#include "rules/uses.hpp"

namespace ort_runner {
namespace {

// A chosen value can settle a shape, and that shape the range of another input.
constexpr int kMostRounds = 4;
constexpr std::int64_t kLongestLengthening = 1024;

std::string size_reason(const AxisVariable& variable) {
  using enum SizeOrigin;
  switch (variable.origin) {
    case kRequired: return fmt::format("is required ({})", variable.why);
    case kGuessed:
      return fmt::format("is a guess ({})",
                         variable.why.empty() ? "found by trying" : variable.why);
    case kStated:
    case kTypical: return "is " + variable.why;
    default: return "";
  }
}

void explain_sizes(const AxisTable& sizes, std::vector<PlannedInput>& inputs) {
  std::set<std::pair<std::size_t, std::size_t>> explained;
  for (const AxisSlot& slot : sizes.slots()) {
    const AxisVariable& variable = sizes.variables()[slot.variable];
    const std::string reason = size_reason(variable);
    if (reason.empty() || !explained.emplace(slot.input, slot.variable).second) continue;
    inputs[slot.input].reason += fmt::format("; {}={} {}", variable.label, variable.size, reason);
  }
}

}  // namespace

Planner::Planner(const Graph& graph, std::vector<PlannedInput> inputs, InputSettings settings,
                 StatedSizes stated, std::uint64_t available_bytes)
    : graph_(graph),
      inputs_(std::move(inputs)),
      stated_(std::move(stated)),
      inference_(graph),
      fitter_(graph, inputs_, steering_, inference_) {
  for (PlannedInput& input : inputs_) {
    fill_plainly(settings, input);
    if (input.recipe.container == Container::kSequence) input.recipe.items = settings.default_dim;
  }
  is_given_ = apply_overrides(settings, inputs_);
  resolve_shapes(settings, inputs_);
  flag_sizes_ = AxisTable(inputs_, settings);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const InputRecipe& recipe = inputs_[i].recipe;
    const bool is_map = recipe.key_type != ElementType::kUndefined;
    const bool is_integer = element_kind(recipe.type) == ElementKind::kSigned ||
                            element_kind(recipe.type) == ElementKind::kUnsigned;
    if (!is_map && (settings.fill || (settings.int_fill_max && is_integer))) is_given_[i] = true;
    if (auto values = is_given_[i] ? small_values(recipe) : std::nullopt) {
      given_values_[i] = std::move(*values);
    }
  }
  steer(flag_sizes_);
  choose_sizes(settings, available_bytes);
}

void Planner::steer(const AxisTable& sizes) {
  steering_ = given_values_;
  if (graph_.branches.empty() || sizes.variables().empty()) return;
  std::vector<PlannedInput> draft = inputs_;
  sizes.apply(draft);
  KnownValues known = given_values_;
  steering_.merge(choose_all(sizes, draft, known));
}

bool Planner::allows_length(const AxisTable& sizes, std::size_t input, std::int64_t length) {
  describe_inputs(graph_, inputs_, sizes, steering_, inference_);
  inference_.run();
  std::vector<Demands> demands = find_demands(graph_, inference_);
  const auto need = demands_on(input, demands).front();
  return !need || intersect(need->values, ValuePattern{{exactly(static_cast<double>(length))}});
}

// The graph may accept data that is shorter than any length that it accepts.
void Planner::lengthen_described_axes() {
  std::vector<PlannedInput> draft = inputs_;
  fitted_sizes_.apply(draft);
  for (std::size_t i = 0; i < draft.size(); ++i) {
    const auto axis = is_given_[i] ? std::nullopt : axis_described_by(draft[i].recipe, draft);
    if (!axis) continue;
    const auto slot = std::ranges::find(fitted_sizes_.slots(), *axis, [](const AxisSlot& one) {
      return std::pair(one.input, one.position);
    });
    if (slot == fitted_sizes_.slots().end()) continue;
    const std::size_t index = slot->variable;
    const AxisVariable variable = fitted_sizes_.variables()[index];
    if (!variable.is_unchosen() || variable.size > kLongestLengthening ||
        allows_length(fitted_sizes_, i, variable.size))
      continue;
    for (std::int64_t size = 2 * variable.size; size > 0 && size <= kLongestLengthening;
         size *= 2) {
      AxisTable longer = fitted_sizes_;
      longer.set(index, size, SizeOrigin::kGuessed,
                 fmt::format("'{}' cannot be {}", draft[i].recipe.name, variable.size));
      longer.derive();
      if (fitter_.fit(longer) || !allows_length(longer, i, longer.variables()[index].size))
        continue;
      fitted_sizes_ = std::move(longer);
      break;
    }
  }
}

void Planner::choose_sizes(const InputSettings& settings, std::uint64_t available_bytes) {
  // Without a graph, only names would tell the roles, and nothing would check the sizes.
  const bool is_typical = settings.sizes == Sizes::kTypical && !graph_.inputs.empty();
  fitted_sizes_ = flag_sizes_;
  std::optional<Conflict> left = fitter_.fit(fitted_sizes_);
  const auto roles = find_roles(graph_, inputs_, fitted_sizes_, steering_, inference_);
  const auto in_both = [&](std::size_t i, const auto& change) {
    change(fitted_sizes_.variable(i));
    if (i < flag_sizes_.variables().size()) change(flag_sizes_.variable(i));
  };
  for (std::size_t i = 0; i < roles.size(); ++i) {
    in_both(i, [&](AxisVariable& variable) { variable.role = roles[i]; });
  }
  if (!graph_.branches.empty() && std::ranges::count(roles, AxisRole::kCache) > 0) {
    // The size of a cache may switch a decoder to its other branch, which needs other sizes.
    AxisTable asked = flag_sizes_;
    for (std::size_t i = 0; is_typical && i < asked.variables().size(); ++i) {
      if (roles[i] == AxisRole::kCache && asked.variables()[i].origin == SizeOrigin::kDefault) {
        asked.variable(i).origin = SizeOrigin::kTypical;
      }
    }
    steer(asked);
    fitted_sizes_ = flag_sizes_;
    left = fitter_.fit(fitted_sizes_);
  }

  lengthen_described_axes();

  StatedSizes stated = stated_;
  // With a --default-dim, the user has given a size to every axis.
  if (!is_typical && settings.default_dim != 1) stated.by_role.clear();
  SizeGrower grower(fitter_, fitted_sizes_, left);
  grower.take_stated(wishes_of(stated, fitted_sizes_, inputs_));
  if (is_typical) grower.take_typical(room_for_typical_sizes(graph_, available_bytes));
  const std::vector<std::int64_t> toys = grower.largest_toys();
  for (std::size_t i = 0; i < toys.size(); ++i) {
    in_both(i, [&](AxisVariable& variable) { variable.largest_toy = toys[i]; });
  }
}

Demands Planner::demands_on(std::size_t input, std::vector<Demands>& all) const {
  const auto value = graph_.inputs.find(inputs_[input].recipe.name);
  Demands demands =
      value == graph_.inputs.end() ? Demands() : std::exchange(all[value->second], {});
  const auto length = inference_.lengths().find(static_cast<std::int32_t>(input));
  const auto& need = demands[0];
  // Such a value becomes a size, which then meets a size of another input.
  if (length != inference_.lengths().end() && need && need->role == Role::kAmount) {
    add_demand(demands, {{{exactly(length->second)}},
                         fmt::format("is the length of an axis of {}", length->second),
                         Strength::kWish});
  }
  return demands;
}

KnownValues Planner::choose_all(const AxisTable& sizes, std::vector<PlannedInput>& inputs,
                                KnownValues& known) {
  const std::vector<PlannedInput> plain = inputs;
  KnownValues steering;
  for (int round = 0; round < kMostRounds; ++round) {
    describe_inputs(graph_, inputs_, sizes, known, inference_);
    inference_.run();
    std::vector<Demands> demands = find_demands(graph_, inference_);
    const std::size_t known_before = known.size();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (is_given_[i] || known.contains(i) || plain[i].values_guessed) continue;
      PlannedInput& input = inputs[i] = plain[i];
      const Role role = choose_values(demands_on(i, demands), plain, input);
      const bool steers = role == Role::kCondition || role == Role::kAnyCondition;
      // A tensor of several axes holds data, such as a mask, and settles no shape.
      const bool may_settle = input.recipe.shape.size() <= 1 && is_exact(input.recipe.values);
      auto values = steers || may_settle ? small_values(input.recipe) : std::nullopt;
      if (values && steers) steering[i] = *values;
      if (values) known[i] = std::move(*values);
    }
    if (known.size() == known_before) break;
  }
  return steering;
}

InputPlan Planner::plan(const Candidate& candidate) {
  InputPlan plan{.inputs = inputs_, .stated = stated_};
  candidate.sizes.apply(plan.inputs);
  KnownValues known = given_values_;
  for (const auto& [index, domain] : candidate.values) {
    PlannedInput& input = plan.inputs[index];
    input.values_guessed = set_values({{domain}}, "a guess, found by trying", input);
    if (auto values = small_values(input.recipe)) known[index] = std::move(*values);
  }
  choose_all(candidate.sizes, plan.inputs, known);
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    PlannedInput& input = plan.inputs[i];
    InputRecipe& recipe = input.recipe;
    if (is_given_[i]) check_value_count(input);
    if (recipe.key_type != ElementType::kUndefined) input.declared.axes.reset();
    if (recipe.container == Container::kSequence && !recipe.is_read()) {
      if (candidate.sequence_items > 0) recipe.items = candidate.sequence_items;
      input.reason += fmt::format("; a sequence of {}{}", recipe.items,
                                  candidate.sequence_items > 0 ? ", found by trying" : "");
    }
    if (auto values = graph_.branches.empty() ? std::nullopt : small_values(recipe)) {
      known[i] = std::move(*values);
    }
  }
  if (!graph_.branches.empty()) {
    describe_inputs(graph_, inputs_, candidate.sizes, known, inference_);
    inference_.run();
  }
  plan.dependences = find_dependences(graph_, inference_);
  mark_size_guesses(graph_, candidate.sizes, is_given_, plan.inputs);
  explain_sizes(candidate.sizes, plan.inputs);
  plan.axis_sizes = agreed_axis_sizes(plan.inputs);
  return plan;
}

}  // namespace ort_runner
