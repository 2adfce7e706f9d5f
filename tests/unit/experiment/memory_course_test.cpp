#include "experiment/memory/memory_course.hpp"

#include <cmath>

#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

using End = MemoryCourse::End;
using LevelAfter = std::function<MemoryLevel(std::uint64_t calls)>;

// Of a model that has made 100 calls, each of that many seconds.
MemoryCourse course_of(const LevelAfter& level, double call_s = 0.001,
                       std::int64_t last = INT64_MAX, double least_s = 0) {
  std::int64_t done = 100;
  const auto now = [&] { return level(static_cast<std::uint64_t>(done)); };
  const auto run = [&](std::int64_t calls, double seconds) -> std::optional<MemoryStretch> {
    const MemoryLevel before = now();
    calls = std::min<std::int64_t>(calls, std::llround(std::ceil(seconds / call_s)));
    done += calls;
    if (done > last) return std::nullopt;
    return MemoryStretch{calls, rise_between(before, now())};
  };
  return follow_memory({.calls = done,
                        .rise = largest_of(rise_between(level(2), now())),
                        .stretch_s = 2,
                        .least_s = least_s,
                        .room_bytes = 512 << 20,
                        .run = run,
                        .seconds = [&] { return static_cast<double>(done) * call_s; }});
}

TEST(MemoryCourse, LevelMemoryCostsNoCall) {
  const MemoryCourse course = course_of([](std::uint64_t) { return MemoryLevel{1 << 20}; });
  EXPECT_EQ(course.end, End::kLevel);
  EXPECT_TRUE(course.stretches.empty());
}

TEST(MemoryCourse, AGateLooksForGrowthThatTheMeasuredCallsDidNotShow) {
  const auto end_of = [](const LevelAfter& level, std::int64_t last = INT64_MAX) {
    return course_of(level, 0.001, last, 0.5).end;
  };
  EXPECT_EQ(end_of([](std::uint64_t calls) { return MemoryLevel{.heap = calls / 300 << 20U}; }),
            End::kGrowing);
  EXPECT_EQ(end_of([](std::uint64_t calls) { return MemoryLevel{.heap = calls * 128}; }),
            End::kGrowing);
  const auto level = [](std::uint64_t) { return MemoryLevel{1 << 20}; };
  EXPECT_EQ(end_of(level), End::kLevel);
  EXPECT_EQ(end_of(level, 150), End::kLevel);
}

TEST(MemoryCourse, AnyOneCountShowsALeak) {
  for (const auto count : {&MemoryLevel::resident, &MemoryLevel::heap, &MemoryLevel::arena}) {
    const auto level = [&](std::uint64_t calls) {
      MemoryLevel now;
      now.*count = calls * 3000;
      return now;
    };
    for (const double call_s : {0.00001, 0.01, 1.0})
      EXPECT_EQ(course_of(level, call_s).end, End::kGrowing) << call_s;
  }
}

TEST(MemoryCourse, ALargeLeakIsNotFollowedUntilMemoryRunsOut) {
  const auto level = [](std::uint64_t calls) { return MemoryLevel{.heap = calls << 23U}; };
  const MemoryCourse course = course_of(level);
  std::uint64_t added = 0;
  for (const MemoryStretch& stretch : course.stretches) added += stretch.rise.heap;
  EXPECT_EQ(course.end, End::kGrowing);
  EXPECT_LT(added, 640U << 20U);
}

TEST(MemoryCourse, AnArenaThatIsReachedIntoByFitsIsNoLeak) {
  const auto level = [](std::uint64_t calls) {
    return MemoryLevel{(calls > 50 ? 9U << 20U : 0) + (calls > 103 ? 20U << 20U : 0) +
                       (calls * 9000)};
  };
  EXPECT_EQ(course_of(level, 0.5).end, End::kLevel);
}

TEST(MemoryCourse, AModelThatRefusesFurtherCallsHasNotLevelledOff) {
  const auto level = [](std::uint64_t calls) { return MemoryLevel{.arena = calls << 12U}; };
  EXPECT_EQ(course_of(level, 0.001, 150).end, End::kCutShort);
  EXPECT_EQ(course_of(level, 0.001, 300).end, End::kGrowing);
}

}  // namespace
}  // namespace ort_runner::test
