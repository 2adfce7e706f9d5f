#include "experiment/memory/memory_course.hpp"

#include <algorithm>

namespace ort_runner {
namespace {

constexpr std::size_t kFewestGrowingStretches = 3;
constexpr std::size_t kFewestByResidentSize = 5;
constexpr double kSteadyFactor = 2.5;
constexpr double kPatienceSeconds = 5;
// For the first stretch, where nothing suggests growth yet.
constexpr double kGlanceSeconds = 0.25;
constexpr std::int64_t kMostCallsInAStretch = 200'000;
constexpr double kPageBytes = 4096;

double per_call(std::uint64_t bytes, std::int64_t calls) {
  return static_cast<double>(bytes) / static_cast<double>(calls);
}

bool keeps_its_pace(const MemoryStretch& before, const MemoryStretch& next) {
  const double earlier = per_call(before.rise.resident, before.calls);
  const double later = per_call(next.rise.resident, next.calls);
  return later <= earlier * kSteadyFactor && earlier <= later * kSteadyFactor;
}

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
  double rate = per_call(request.rise.value_or(0), calls);
  double added = 0;
  std::size_t fewest = kFewestGrowingStretches;
  auto& stretches = course.stretches;
  while (stretches.size() < fewest ||
         (request.seconds() - start < kPatienceSeconds && added < room)) {
    const double fitting = room / kFewestByResidentSize / std::max(rate, 1.0);
    const auto stretch =
        request.run(std::min({calls, kMostCallsInAStretch, static_cast<std::int64_t>(fitting) + 1}),
                    rate > 0 ? request.stretch_s : kGlanceSeconds);
    if (!stretch) {
      course.end = stretches.empty() ? kCutShort : kGrowing;
      return course;
    }
    stretches.push_back(*stretch);
    const auto& [made, rise, end] = *stretch;
    // A slow model has short stretches, in which a small leak adds little.
    const auto noise = static_cast<std::uint64_t>(std::clamp(
        rate * static_cast<double>(made) / 2, kPageBytes, static_cast<double>(kLeastTellingRise)));
    if (largest_of(rise) <= noise) return course;
    // Where only the resident size rose, a call whose sizes depend on its values may have reached
    // further into the arena. That happens by fits, whereas a leak keeps its pace.
    if (std::max(rise.heap, rise.arena) <= noise) {
      if (stretches.size() > 1 && !keeps_its_pace(stretches.end()[-2], *stretch)) return course;
      fewest = kFewestByResidentSize;
    }
    rate = per_call(largest_of(rise), made);
    added += static_cast<double>(largest_of(rise));
    calls += made;
  }
  course.end = kGrowing;
  return course;
}

}  // namespace ort_runner
