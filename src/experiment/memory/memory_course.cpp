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
  const double start = request.seconds();
  const auto spent = [&] { return request.seconds() - start; };
  const auto room = static_cast<double>(request.room_bytes);
  std::int64_t calls = std::max<std::int64_t>(request.calls, 1);
  bool is_level = request.rise && *request.rise < kLeastTellingRise;
  double rate = is_level ? 0 : per_call(request.rise.value_or(0), calls);
  double added = 0;
  std::size_t growing = 0;  // stretches in a row
  std::size_t fewest = kFewestGrowingStretches;
  auto& stretches = course.stretches;
  const auto goes_on = [&] {
    if (is_level) return spent() < request.least_s && calls - request.calls < kMostCallsInAStretch;
    return growing < fewest || (spent() < kPatienceSeconds && added < room);
  };
  while (goes_on()) {
    const double fitting = room / kFewestByResidentSize / std::max(rate, 1.0);
    const auto stretch =
        request.run(std::min({calls, kMostCallsInAStretch, static_cast<std::int64_t>(fitting) + 1}),
                    rate > 0 ? request.stretch_s : kGlanceSeconds);
    if (!stretch) break;
    const auto& [made, rise, end] = *stretch;
    // A slow model has short stretches, in which a small leak adds little.
    const auto noise = static_cast<std::uint64_t>(std::clamp(
        rate * static_cast<double>(made) / 2, kPageBytes, static_cast<double>(kLeastTellingRise)));
    // Where only the resident size rose, a call whose sizes depend on its values may have reached
    // further into the arena. That happens by fits, whereas a leak keeps its pace.
    const bool is_only_resident = std::max(rise.heap, rise.arena) <= noise;
    is_level = largest_of(rise) <= noise ||
               (is_only_resident && growing > 0 && !keeps_its_pace(stretches.back(), *stretch));
    if (is_only_resident && !is_level) fewest = kFewestByResidentSize;
    stretches.push_back(*stretch);
    growing = is_level ? 0 : growing + 1;
    rate = is_level ? 0 : per_call(largest_of(rise), made);
    added += static_cast<double>(largest_of(rise));
    calls += made;
  }
  if (is_level) return course;
  // The rate is that of the growth, without the level stretches before it.
  stretches.erase(stretches.begin(), stretches.end() - static_cast<std::ptrdiff_t>(growing));
  course.end = growing == 0 ? kCutShort : kGrowing;
  return course;
}

}  // namespace ort_runner
