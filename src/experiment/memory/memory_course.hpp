#pragma once

#include <functional>
#include <optional>

#include "core/readings.hpp"

// Tells memory that levels off from memory that does not, by making more calls.
namespace ort_runner {

struct CourseRequest {
  std::int64_t calls = 0;  // made so far
  // Since the warm-up, by the count that rose most. Empty if there was no reading then.
  std::optional<std::uint64_t> rise;
  double stretch_s = 0;          // the longest that one stretch may take
  double least_s = 0;            // how long calls go on, even if they add nothing
  std::uint64_t room_bytes = 0;  // about the most that the further calls may add
  // Makes that many calls, or as many as fit in that time. Empty if the model refuses one.
  std::function<std::optional<MemoryStretch>(std::int64_t calls, double seconds)> run;
  std::function<double()> seconds;
};

// Counts that fell have a rise of 0.
MemoryLevel rise_between(const MemoryLevel& before, const MemoryLevel& after);
std::uint64_t largest_of(const MemoryLevel& rise);

// Less than this over the measured calls is the C library's own bookkeeping.
inline constexpr std::uint64_t kLeastTellingRise = 16 << 10;

// Each stretch is as long as all the calls before it, so growth in steps or by doubling shows in
// every one. The first stretch without growth ends it, once `least_s` have passed.
MemoryCourse follow_memory(const CourseRequest& request);

}  // namespace ort_runner
