#include "inputs/loop/stream/bookkeeping.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inputs/loop/loop_data.hpp"
#include "inputs/loop/state_pairs.hpp"
#include "inputs/loop/state_slots.hpp"
#include "inputs/loop/stream/kept_numbers.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/plan/value_choice.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"
#include "inputs/sizes/name_words.hpp"
#include "inputs/sizes/shapes.hpp"
#include "model/folder/config_file.hpp"
#include "rules/loop/position_limit.hpp"
#include "rules/sizing.hpp"

namespace ort_runner {
namespace {

// A cache that takes longer to fill counts as one without a bound.
constexpr std::int64_t kMostFillingCalls = 2048;
// Four of WeNet's usual chunks.
constexpr std::int64_t kUsualKeptFrames = 64;

PlannedInput& planned_named(InputPlan& plan, const std::string& name) {
  return *std::ranges::find_if(
      plan.inputs, [&](const PlannedInput& input) { return input.recipe.name == name; });
}

// The elements of all values whose shapes are known, as a measure of a call's work.
double elements_in(const Inference& inference) {
  double total = 0;
  for (const Facts& facts : inference.facts()) {
    if (const Quantity count = facts.count(); count.is_known()) total += count.value;
  }
  return total;
}

std::optional<Stated<std::int64_t>> stated_cache_size(const ModelInfo& model) {
  const auto chunk = metadata_number(model, "chunk_size");
  for (const char* key : {"left_chunks", "num_left_chunks", "num_decoding_left_chunks"}) {
    const auto chunks = metadata_number(model, key, 0);
    if (!chunk || !chunks) continue;
    const double frames = static_cast<double>(chunk->value) * static_cast<double>(chunks->value);
    return Stated<std::int64_t>{to_integer(frames), "chunk_size times " + chunks->source};
  }
  return std::nullopt;
}

bool is_in_a_file(const StageGraph& stage, std::size_t input, const InputSettings& settings) {
  const std::string& name = stage.inputs()[input].name;
  const Words paths = data_paths(settings.archives);
  if (paths.empty()) return settings.files.contains(name);
  NameSet names;
  for (const ValueInfo& each : stage.inputs()) names.insert(each.name);
  // A folder of test data has every input.
  return is_folder(paths.front()) || names_in_archive(paths.front(), names, {}).contains(name);
}

// A mask over a cache and a chunk has one width, so such a cache starts full, as its callers have
// it. A mask whose width was our choice gets that one.
void fit_masked_caches(std::int64_t step, const InputSettings& settings, InputPlan& plan,
                       Wiring& wiring) {
  std::int64_t full = 0;
  for (const Slot& slot : wiring.slots) full = std::max(full, slot.bound.value_or(0));
  bool is_masked = false;
  for (PlannedInput& input : plan.inputs) {
    Shape& shape = input.recipe.shape;
    if (full == 0 || shape.size() < 2 || !has_any(words_of(input.recipe.name), "mask")) continue;
    const auto axis = std::ranges::find(input.open_axes, shape.size() - 1, &OpenAxis::position);
    const bool may_span_cache = has_any(words_of(input.recipe.name), "att,attn,attention,cache");
    if (may_span_cache && !settings.shapes.contains(input.recipe.name) && !input.recipe.is_read() &&
        plan.set_count() == 1 && axis != input.open_axes.end()) {
      shape.back() = full + step;
      *axis = {axis->position, axis->role, SizeOrigin::kRequired};
      std::erase(input.default_axes, axis->position);
      std::erase(input.guessed_axes, axis->position);
      input.reason =
          fmt::format("{}; it spans the cache and a chunk", split(input.reason, ';').front());
      plan.axis_sizes = agreed_axis_sizes(plan.inputs);
    }
    is_masked |= shape.back() == full + step;
  }
  if (!is_masked) return;
  for (Slot& slot : wiring.slots) {
    if (slot.bound) slot.zeros.value().at(slot.growing_axis.value()) = *slot.bound;
  }
}

}  // namespace

void set_in_all_sets(InputPlan& plan, const std::string& name, std::int64_t value,
                     const std::string& why) {
  PlannedInput& input = planned_named(plan, name);
  set_values({{exactly(static_cast<double>(value))}}, why, input);
  for (auto& set : plan.further_sets)
    *std::ranges::find(set, name, &InputRecipe::name) = input.recipe;
}

Bookkeeping::Bookkeeping(const StageGraph& stage, const std::vector<Link>& states,
                         const InputSettings& settings)
    : stage_(stage), states_(states), settings_(settings) {
  for (const std::size_t input : unfed_inputs(stage, states)) {
    const KeptNumber kind = kept_number_in(stage, states, input);
    if (kind == KeptNumber::kNone) continue;
    (kind == KeptNumber::kPosition ? positions_ : limits_).push_back(input);
    if (!is_in_a_file(stage, input, settings)) kept_.push_back(input);
  }
}

bool Bookkeeping::is_unset(std::size_t input) const {
  return std::ranges::count(kept_, input) > 0 &&
         !has_given_values(stage_.inputs()[input].name, settings_);
}

std::vector<ValueInfo> Bookkeeping::data_inputs() const {
  std::vector<ValueInfo> data;
  for (const std::size_t input : unfed_inputs(stage_, states_)) {
    if (std::ranges::count(kept_, input) == 0) data.push_back(stage_.inputs()[input]);
  }
  return data;
}

void Bookkeeping::add_to(InputPlan& plan, std::uint64_t available_bytes) const {
  for (const std::size_t input : kept_) {
    const ValueInfo& info = stage_.inputs()[input];
    const InputSettings given{.values = settings_.values, .ranges = settings_.ranges};
    std::vector<Warning> none;
    PlannedInput& planned = plan.inputs.emplace_back(
        plan_inputs({info}, settings_for({info}, given), available_bytes, none).inputs.front());
    planned.open_axes.clear();
    planned.default_axes.clear();
    if (is_unset(input) && std::ranges::count(limits_, input) > 0) {
      const auto stated = stated_cache_size(stage_.model());
      set_values({{exactly(static_cast<double>(stated ? stated->value : kUsualKeptFrames))}},
                 "how much of the cache to keep, " +
                     (stated ? "by " + stated->source : "as is usual for speech"),
                 planned);
      planned.guesses_a_size = !stated;
    } else if (is_unset(input)) {
      set_values({{exactly(0)}}, "", planned);
    }
    for (auto& set : plan.further_sets) set.push_back(planned.recipe);
  }
}

// Each cache that grows holds `past` entries, or as many as it can.
std::vector<InputSketch> Bookkeeping::call_with(const Wiring& wiring, std::int64_t past,
                                                std::int64_t count) const {
  std::vector<InputSketch> sketched = sketched_;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const Slot& slot = wiring.slots[i];
    Shape& shape = sketched[states_[i].input].shape.emplace(slot.zeros.value());
    if (!slot.growing_axis) continue;
    std::int64_t& length = shape[*slot.growing_axis];
    length = std::max(length, std::min(past, slot.bound.value_or(past)));
  }
  for (const std::size_t input : positions_)
    sketched[input].elements = {static_cast<double>(count)};
  return sketched;
}

double Bookkeeping::next_length(const Inference& inference, const Wiring& wiring,
                                std::size_t slot) const {
  return inference.facts()[stage_.output_value(states_[slot].output)]
      .size(static_cast<double>(wiring.slots[slot].growing_axis.value()))
      .value;
}

// The frames that one call adds: those joined to a cache, or else those read from a table.
std::int64_t Bookkeeping::step_of(const Wiring& wiring) const {
  const Inference inference = stage_.infer(call_with(wiring, 0, 0));
  const FirstProducts products(stage_.flow(), stage_.facts());
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const std::optional<Trail>& trail = states_[i].trail;
    const bool is_cache =
        wiring.slots[i].growing_axis || products.is_attended(stage_.input_value(states_[i].input));
    if (!trail || !trail->is_lengthened || !is_cache) continue;
    const NodeView join(stage_.flow().node(trail->at), inference.facts());
    const double axis = join.number("axis", kNotKnown);
    const double added =
        join.result().size(axis).value - join.in(trail->at.position).size(axis).value;
    if (added >= 1) return to_integer(added);
  }
  return positions_.empty() ? 1 : positions_read(stage_, inference, positions_.front());
}

void Bookkeeping::find_bounds(std::int64_t step, Wiring& wiring) const {
  Indices open;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    if (wiring.slots[i].growing_axis) open.push_back(i);
  }
  for (std::int64_t calls = 1; !open.empty() && calls <= kMostFillingCalls; calls *= 2) {
    const std::int64_t past = calls * step;
    const Inference inference = stage_.infer(call_with(wiring, past, past));
    std::erase_if(open, [&](std::size_t i) {
      Slot& slot = wiring.slots[i];
      const double next = next_length(inference, wiring, i);
      if (is_nan(next)) return true;
      slot.has_no_bound = next > static_cast<double>(past);
      if (slot.has_no_bound) return false;
      slot.bound = to_integer(next);
      const std::int64_t missing = *slot.bound - slot.zeros.value().at(slot.growing_axis.value());
      wiring.calls_to_fill = std::max(wiring.calls_to_fill, (missing + step - 1) / step);
      return true;
    });
  }
}

// A cache of a fixed shape may come with a state that counts its entries, of which only so many are
// read. A position sets a slice's bounds too, but adds no work as it grows.
void Bookkeeping::find_fill_count(std::size_t slot, Wiring& wiring) const {
  const Link& link = states_[slot];
  const Shape& shape = wiring.slots[slot].zeros.value();
  const auto count = element_count(shape).value_or(0);
  if (count == 0 || count > kMostKeptFloats ||
      sizing_operands(stage_.flow(), stage_.input_value(link.input)).empty())
    return;
  std::vector<InputSketch> call = call_with(wiring, 0, 0);
  const auto with = [&](double value) {
    call[link.input].elements.assign(static_cast<std::size_t>(count), value);
    return stage_.infer(call);
  };
  const auto next = [&](double value) {
    return with(value).facts()[stage_.output_value(link.output)].most.value;
  };
  const double step = next(0);
  if (!(step > 0)) return;
  const auto after = [&](std::int64_t calls) {
    return calls == 0 ? 0 : next(step * static_cast<double>(calls - 1));
  };
  const auto work_after = [&](std::int64_t calls) { return elements_in(with(after(calls))); };
  std::int64_t enough = 0;
  double most = work_after(0);
  for (std::int64_t calls = 1; calls <= 2 * kMostFillingCalls; calls *= 2) {
    if (const double work = work_after(calls); work > most) {
      most = work;
      enough = calls;
    }
  }
  wiring.slots[slot].has_no_bound |= enough > kMostFillingCalls;
  if (enough == 0 || enough > kMostFillingCalls) return;
  for (std::int64_t too_few = enough / 2; too_few + 1 < enough;) {
    const std::int64_t middle = (too_few + enough) / 2;
    (work_after(middle) < most ? too_few : enough) = middle;
  }
  wiring.slots[slot].fill_count = FillCount{enough, after(enough)};
  wiring.calls_to_fill = std::max(wiring.calls_to_fill, enough);
}

Counter Bookkeeping::counter_for(std::size_t input, std::int64_t step, const Wiring& wiring) const {
  Counter counter{.step = step};
  std::int64_t full = 0;
  bool is_bounded = true;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const Slot& slot = wiring.slots[i];
    full = std::max(full, slot.bound.value_or(0));
    is_bounded &= !slot.growing_axis || slot.bound;
  }
  counter.first = is_unset(input)
                      ? first_position(stage_, stage_.infer(call_with(wiring, 0, 0)), input)
                      : to_integer(sketched_[input].elements.at(0));
  constexpr std::int64_t kFarCount = kLongPast;
  const auto limit =
      find_position_limit(stage_.graph(), stage_.infer(call_with(wiring, full, kFarCount)),
                          static_cast<double>(kFarCount + step), stage_.downstream({input}));
  if (limit) counter.last = limit->tokens - step;
  const std::int64_t again = std::max(counter.first, full);
  if (is_bounded && again <= counter.last.value_or(again)) counter.again = again;
  return counter;
}

void Bookkeeping::wire(InputPlan& plan, Wiring& wiring, std::vector<Warning>& warnings) {
  const auto grows = [](const Slot& slot) { return slot.growing_axis.has_value(); };
  sketched_ = stage_.sketches(plan);
  for (std::size_t slot = 0; slot < states_.size(); ++slot) find_fill_count(slot, wiring);
  if (positions_.empty() && std::ranges::none_of(wiring.slots, grows)) return;
  const std::int64_t step = step_of(wiring);
  find_bounds(step, wiring);
  if (!limits_.empty()) fit_masked_caches(step, settings_, plan, wiring);
  sketched_ = stage_.sketches(plan);
  for (const std::size_t input : positions_) {
    const std::string& name = stage_.inputs()[input].name;
    PlannedInput& planned = planned_named(plan, name);
    const InputRecipe& recipe = planned.recipe;
    if (recipe.is_read() || !is_exact(recipe.values) || sketched_[input].elements.size() != 1) {
      if (plan.set_count() > 1 && recipe.is_read()) continue;
      warnings.push_back(
          {"state_frozen",
           fmt::format("'{}' is the stream's position, and every call gets the same one. Leave it "
                       "out of the data, and it is counted on.",
                       name)});
      continue;
    }
    const Counter counter = counter_for(input, step, wiring);
    const std::string why = fmt::format(
        "the stream's position at first, and {} more in each call{}", step,
        counter.last ? fmt::format("; it goes back after {}, the last that fits", *counter.last)
                     : "");
    wiring.stages.front().inputs[input] = {
        .input = name, .feed = Feed::kSlot, .slot = wiring.slots.size(), .reason = why};
    wiring.slots.push_back(
        {.type = recipe.type, .zeros = recipe.shape, .is_state = false, .counter = counter});
    set_in_all_sets(plan, name, counter.first, why);
  }
}

}  // namespace ort_runner
