#include "worker/steps/stream_slots.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "worker/steps/token_tensors.hpp"

namespace ort_runner {

bool StreamSlots::count_on() {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const std::optional<Counter>& counter = slots_[i].counter;
    if (!counter) continue;
    std::int64_t& count = tracks_[i].count;
    count += counter->step;
    if (count <= counter->last.value_or(count)) continue;
    if (!counter->again) return false;
    count = *counter->again;
  }
  return true;
}

void StreamSlots::write_count(std::size_t slot) {
  const ElementType type = slots_[slot].type;
  held_.take(slot, engine_.make_zeros(type, slots_[slot].zeros.value()));
  constexpr std::array<std::int64_t, 1> kAnyToken{};
  fill_at({.feed = Feed::kPastLength, .type = type}, {tracks_[slot].count, kAnyToken},
          engine_.view_of(held_[slot]));
}

void StreamSlots::look_at(std::size_t slot, Value value) {
  Track& track = tracks_[slot];
  const std::optional<std::size_t>& axis = slots_[slot].growing_axis;
  if (track.course.has_changed && !axis) return;
  const TensorView state = engine_.view_of(value);
  track.course.has_changed = track.course.has_changed ||
                             std::ranges::any_of(state.bytes, [](char byte) { return byte != 0; });
  if (!axis || *axis >= state.shape.size() || state.shape[*axis] <= track.longest) return;
  track.longest = state.shape[*axis];
  track.course.longest_at = calls_ + 1;
}

void StreamSlots::begin_call(bool is_first) {
  const bool starts = is_first || !count_on();
  if (starts) held_.restart();
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (const std::optional<Counter>& counter = slots_[i].counter) {
      if (starts) tracks_[i].count = counter->first;
      write_count(i);
    } else {
      // A cache that was emptied has to fill again.
      if (starts && !is_first && std::exchange(tracks_[i].longest, 0) > 0)
        tracks_[i].course.longest_at = calls_ + 1;
      look_at(i, held_[i]);
    }
  }
  ++calls_;
}

std::vector<StateCourse> StreamSlots::courses() const {
  std::vector<StateCourse> all;
  all.reserve(tracks_.size());
  for (const Track& track : tracks_) all.push_back(track.course);
  return all;
}

}  // namespace ort_runner
