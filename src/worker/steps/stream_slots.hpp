#pragma once

#include "core/loop_check.hpp"
#include "worker/steps/slots.hpp"

namespace ort_runner {

// A stream's slots, which keep its counters and note what becomes of its states.
class StreamSlots {
 public:
  StreamSlots(Engine& engine, const std::vector<Slot>& slots)
      : engine_(engine), slots_(slots), held_(engine, slots), tracks_(slots.size()) {}

  // Once for each call, after the last one's outputs were taken.
  void begin_call(bool is_first);

  void take(std::size_t slot, Value value) { held_.take(slot, value); }
  Value operator[](std::size_t slot) const { return held_[slot]; }

  // Notes a state that the next call would get.
  void look_at(std::size_t slot, Value value);

  std::vector<StateCourse> courses() const;

 private:
  struct Track {
    StateCourse course;
    std::int64_t longest = 0;
    std::int64_t count = 0;  // of a counter
  };

  // False if one has run out, and can only start over.
  bool count_on();
  void write_count(std::size_t slot);

  Engine& engine_;
  const std::vector<Slot>& slots_;
  Slots held_;
  std::vector<Track> tracks_;
  std::int64_t calls_ = 0;  // that have begun
};

}  // namespace ort_runner
