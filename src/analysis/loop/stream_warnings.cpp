#include "analysis/loop/loop_results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/warnings/warnings.hpp"

namespace ort_runner {
namespace {

// The inputs of the states that meet the test, which gets their slot and what became of it.
Words states_where(const Record& record, const auto& is_meant) {
  const Wiring& wiring = record.plan->wiring;
  const auto& checks = record.first().checks;
  Words names;
  if (checks.empty() || checks.front().states.empty()) return names;
  for (const Wire& wire : wiring.stages.front().inputs) {
    if (wire.feed != Feed::kSlot || !wiring.slots.at(wire.slot).is_state) continue;
    if (is_meant(wiring.slots[wire.slot], checks.front().states.at(wire.slot)))
      names.push_back(fmt::format("'{}'", wire.input));
  }
  return names;
}

bool stayed_empty(const Slot& slot, const StateCourse& course) {
  return slot.growing_axis && course.longest_at == 0;
}

Message state_empty(const Record& record) {
  const Words names = states_where(record, stayed_empty);
  if (names.empty()) return std::nullopt;
  return fmt::format(
      "The state in {} stayed empty, so no call worked on any past. If an input says how much to "
      "keep, raise it with --value.",
      list_text(names));
}

Message state_frozen(const Record& record) {
  const Words names = states_where(record, [](const Slot& slot, const StateCourse& course) {
    const bool has_room = slot.growing_axis || element_count(slot.zeros.value()) != 0;
    return has_room && !course.has_changed && !stayed_empty(slot, course);
  });
  if (names.empty()) return std::nullopt;
  return fmt::format(
      "The state in {} was all zeros in every call, so these figures may not be a real stream's. "
      "Give a recording with --inputs, and check any input that resets the state.",
      list_text(names));
}

Message state_grows(const Record& record) {
  const Plan& plan = *record.plan;
  if (!plan.traits().carries_state) return std::nullopt;
  const Words unbounded = states_where(record, [](const Slot& slot, const StateCourse& course) {
    return slot.has_no_bound && !stayed_empty(slot, course);
  });
  if (!unbounded.empty()) {
    return fmt::format(
        "The state in {} gives each call more to read. These figures hold only for a stream of "
        "this "
        "length; set yours with --iterations.",
        list_text(unbounded));
  }
  const Words filling = states_where(record, [&](const Slot& slot, const StateCourse& course) {
    const auto warmup = std::ssize(record.first().warmup);
    return course.longest_at > warmup + 1 || (slot.fill_count && slot.fill_count->calls > warmup);
  });
  if (filling.empty()) return std::nullopt;
  const auto runs_out = [](const Slot& slot) {
    return slot.counter && slot.counter->last && !slot.counter->again;
  };
  if (std::ranges::any_of(plan.wiring.slots, runs_out)) {
    return fmt::format(
        "The state in {} cannot fill, since the stream's position runs out first and the stream "
        "starts over. If an input says how much to keep, lower it with --value.",
        list_text(filling));
  }
  return fmt::format(
      "The state in {} was still filling while it was timed, so later calls have more to read. "
      "Raise --warmup until it is full.",
      list_text(filling));
}

}  // namespace

std::vector<Warning> warnings_about_stream(const Record& record) {
  return run_checks(
      record,
      {{"state_empty", state_empty}, {"state_frozen", state_frozen}, {"state_grows", state_grows}});
}

}  // namespace ort_runner
