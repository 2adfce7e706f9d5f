#include "experiment/memory/memory_pass.hpp"

#include <algorithm>

#include "experiment/memory/memory_course.hpp"

namespace ort_runner {
namespace {

constexpr double kSecondsToStandIn = 1;

constexpr double kStretchSeconds = 2;
constexpr double kSecondsToLookForGrowth = 0.5;
constexpr std::uint64_t kMostRoomBytes = 512 << 20;
constexpr std::uint64_t kRoomsInADevice = 16;

}  // namespace

bool has_memory_gate(const Case& measured, const Lab& lab) {
  return measured.limits.memory_bytes || measured.limits.peak_memory_bytes ||
         lab.holds_memory_to_baseline;
}

std::int64_t MemoryPass::call(std::int64_t count, double seconds) {
  const Schedule schedule{.warmup = 0,
                          .iterations = count,
                          .duration_s = seconds,
                          .iteration_timeout_s = process_.iteration_timeout_s,
                          .callers = plan_.schedule().callers};
  Samples made;
  process_.worker->time({.schedule = schedule}, {made, made});
  calls_ += std::ssize(made);
  return std::ssize(made);
}

void MemoryPass::forget_peak() {
  process_.worker->watch_peak();
  // An arena still has all that the samples touched.
  if (!runs_in_an_arena(plan_.measured))
    call(std::min(calls_, kCallsForAVerdict), kSecondsToStandIn);
}

void MemoryPass::read_all_calls() {
  // A stream's last call is still to be looked at.
  if (is_judged_ && calls_ < kCallsForAVerdict && !plan_.traits().carries_state) {
    const double spent = process_.record.usage.value().seconds;
    const double allowed = runs_in_an_arena(plan_.measured) ? kSecondsForAVerdictInAnArena
                                                            : kSecondsForAVerdictOnTheHeap;
    if (spent < allowed) call(kCallsForAVerdict - calls_, allowed - spent);
  }
  process_.record.memory.timed = process_.worker->read_memory();
  if (const auto levels = process_.worker->read_levels(); levels && levels->warm)
    rise_ = largest_of(rise_between(*levels->warm, levels->now));
}

void MemoryPass::read_one_call() {
  Worker& worker = *process_.worker;
  const std::int64_t callers = plan_.schedule().callers;
  const std::int64_t count = callers * static_cast<std::int64_t>(plan_.inputs.set_count());
  worker.watch_peak();
  process_.run_aside(count, callers);
  calls_ += count;
  worker.release_outputs();
  process_.record.memory.ran = worker.read_memory();
  process_.record.arena_ran = worker.read_arena();
  level_ = level_at(process_.record.memory.ran);
}

// The snapshot has the exact resident size, which the quick count lags on some kernels.
std::optional<MemoryLevel> MemoryPass::level_at(
    const std::optional<MemorySnapshot>& snapshot) const {
  auto levels = process_.worker->read_levels();
  if (!levels || !snapshot) return std::nullopt;
  levels->now.resident = snapshot->trimmed.anonymous_rss + snapshot->trimmed.swapped;
  return levels->now;
}

std::optional<MemoryStretch> MemoryPass::stretch(std::int64_t count, double seconds) {
  Worker& worker = *process_.worker;
  worker.watch_peak();
  std::int64_t made = 0;
  try {
    made = call(count, seconds);
  } catch (const Error& error) {
    // A stream may come to the end of its context, which is no fault of the calls that were timed.
    if (error.cause() != Cause::kInputsRejected || !plan_.traits().carries_state) throw;
    return std::nullopt;
  }
  worker.release_outputs();
  const auto end = worker.read_memory();
  const auto before = std::exchange(level_, level_at(end));
  if (!before || !level_ || !end) return std::nullopt;
  return MemoryStretch{made, rise_between(*before, *level_), *end};
}

void MemoryPass::follow(bool is_gated) {
  if (!level_) return;
  const double timed_s = is_judged_ ? process_.record.usage.value().seconds : 0;
  const auto& device_bytes = plan_.device.memory_bytes;
  process_.record.memory_course = follow_memory(
      {.calls = calls_,
       .rise = rise_,
       .stretch_s = std::max(kStretchSeconds, timed_s),
       .least_s = is_gated ? kSecondsToLookForGrowth : 0,
       .room_bytes = device_bytes ? std::min(kMostRoomBytes, *device_bytes / kRoomsInADevice)
                                  : kMostRoomBytes,
       .run = [this](std::int64_t count, double seconds) { return stretch(count, seconds); },
       .seconds = lab_.seconds});
}

}  // namespace ort_runner
