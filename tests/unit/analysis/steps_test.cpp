#include "analysis/history/steps.hpp"

#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

// Each level for its number of runs. One run in `slow_in` takes up to twice as long.
std::vector<double> levels(const std::vector<std::pair<double, int>>& stretches, double noise,
                           unsigned slow_in = 0) {
  std::mt19937 generator(1);
  const auto share = [&] { return static_cast<double>(generator() % 1000) / 1000; };
  std::vector<double> values;
  for (const auto& [level, runs] : stretches) {
    for (int i = 0; i < runs; ++i) {
      const double slowdown = slow_in > 0 && generator() % slow_in == 0 ? 1 + share() : 1;
      values.push_back(level * slowdown * (1 + (noise * (share() - 0.5))));
    }
  }
  return values;
}

std::vector<std::size_t> places(const std::vector<double>& values, LeastStep least = {0.05}) {
  std::vector<std::size_t> found;
  for (const LevelStep& step : find_steps(values, least)) found.push_back(step.at);
  return found;
}

TEST(Steps, NeedThreeRunsOnEachSide) {
  EXPECT_THAT(places({}), IsEmpty());
  EXPECT_THAT(places({1, 1, 1, 2, 2, 2}), ElementsAre(3));
  EXPECT_THAT(places(levels({{1, 40}, {2, 2}}, 0.02)), IsEmpty());
  EXPECT_THAT(places(levels({{1, 20}, {2, 2}, {1, 20}}, 0.02)), IsEmpty());
}

TEST(Steps, AreFoundInAStaircaseAndWhenUndone) {
  EXPECT_THAT(places(levels({{1, 4}, {1.2, 4}, {1.5, 4}, {2, 4}}, 0.02)), ElementsAre(4, 8, 12));
  EXPECT_THAT(places(levels({{1, 200}, {1.2, 5}, {1, 200}}, 0.06)), ElementsAre(200, 205));
}

TEST(Steps, KeepTheirLevelsAmongOutliers) {
  const auto steps = find_steps(levels({{10, 40}, {9, 40}}, 0.02, 4), {0.05});
  ASSERT_EQ(steps.size(), 1U);
  EXPECT_NEAR(static_cast<double>(steps[0].at), 40, 1);
  EXPECT_NEAR(steps[0].before, 10, 0.1);
  EXPECT_NEAR(steps[0].after, 9, 0.1);
}

TEST(Steps, AreRareInNoise) {
  EXPECT_LE(places(levels({{1, 1000}}, 0.5)).size(), 2U);
  EXPECT_LE(places(levels({{1, 1000}}, 0.02, 3)).size(), 2U);
}

TEST(Steps, HaveALeastSize) {
  EXPECT_THAT(places(levels({{100, 30}, {104, 30}}, 0)), IsEmpty());
  EXPECT_THAT(places(levels({{100, 30}, {104, 30}}, 0), {0, 4}), IsEmpty());
  EXPECT_THAT(places(levels({{100, 30}, {104, 30}}, 0), {}), ElementsAre(30));
  EXPECT_THAT(places(levels({{0, 60}}, 0), {}), IsEmpty());
}

}  // namespace
}  // namespace ort_runner::test
