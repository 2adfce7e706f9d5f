#include "experiment/memory/memory_course.hpp"

#include <algorithm>

namespace ort_runner {
namespace {

constexpr std::size_t kFewestGrowingStretches = 3;
constexpr double kPatienceSeconds = 5;
// For the first stretch, where nothing suggests growth yet.
constexpr double kGlanceSeconds = 0.25;
constexpr std::int64_t kMostCallsInAStretch = 200'000;
constexpr double kPageBytes = 4096;

}  // namespace

MemoryLevel rise_between(const MemoryLevel& before, const MemoryLevel& after) {
  const auto rise = [&](std::uint64_t MemoryLevel::* count) {
    return after.*count - std::min(after.*count, before.*count);
  };
  return {rise(&MemoryLevel::resident), rise(&MemoryLevel::heap), rise(&MemoryLevel::arena)};
}

std::uint64_t largest_of(const MemoryLevel& rise) {
  return std::max({rise.resident, rise.heap, rise.arena});
}

MemoryCourse follow_memory(const CourseRequest& request) {
  using enum MemoryCourse::End;
  MemoryCourse course{.end = kLevel};
  if (request.rise && *request.rise < kLeastTellingRise) return course;
  const double start = request.seconds();
  const auto room = static_cast<double>(request.room_bytes);
  std::int64_t calls = std::max<std::int64_t>(request.calls, 1);
  double rate = static_cast<double>(request.rise.value_or(0)) / static_cast<double>(calls);
  double added = 0;
  while (course.stretches.size() < kFewestGrowingStretches ||
         (request.seconds() - start < kPatienceSeconds && added < room)) {
    const double fitting = room / kFewestGrowingStretches / std::max(rate, 1.0);
    const auto wanted =
        std::min({calls, kMostCallsInAStretch, static_cast<std::int64_t>(fitting) + 1});
    const auto stretch = request.run(wanted, rate > 0 ? request.stretch_s : kGlanceSeconds);
    if (!stretch) {
      course.end = course.stretches.empty() ? kCutShort : kGrowing;
      return course;
    }
    course.stretches.push_back(*stretch);
    const auto made = static_cast<double>(stretch->calls);
    const auto rise = static_cast<double>(largest_of(stretch->rise));
    // A slow model has short stretches, in which a small leak adds little.
    if (rise <= std::clamp(rate * made / 2, kPageBytes, static_cast<double>(kLeastTellingRise)))
      return course;
    rate = rise / made;
    added += rise;
    calls += stretch->calls;
  }
  course.end = kGrowing;
  return course;
}

}  // namespace ort_runner
