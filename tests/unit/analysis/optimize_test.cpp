#include <gtest/gtest.h>

#include <cmath>

#include "analysis/accuracy/shares.hpp"
#include "analysis/optimize/forecast.hpp"
#include "analysis/optimize/ladder.hpp"

namespace ort_runner {
namespace {

struct Changes {
  double samples = 0;
  double changed = 0;
  double lost = 0;
  double gained = 0;
  double distance = 0;
};

FileCandidate classifier_with(const Changes& seen) {
  const auto [low, high] =
      drop_interval(seen.lost / seen.samples, seen.gained / seen.samples, seen.samples);
  return {.samples = static_cast<std::size_t>(seen.samples),
          .answers = {.agreement = 1 - (seen.changed / seen.samples),
                      .effective_answers = seen.samples,
                      .answers_kept = static_cast<std::uint64_t>(seen.samples - seen.changed)},
          .score = TaskScore{.drop = (seen.lost - seen.gained) / seen.samples,
                             .drop_low = low,
                             .drop_high = high},
          .sqnr_db = 20,
          .distance = seen.distance};
}

double budgets_for(const Changes& seen, const AccuracyGates& budget) {
  return forecast(classifier_with(seen), {}, budget).high;
}

constexpr AccuracyGates kOnePoint{.max_drop = 0.01};
constexpr AccuracyGates kNinetyNine{.min_agreement = 0.99};

TEST(Forecast, LeavesAMarginForChance) {
  EXPECT_GT(budgets_for({500, 4, 4, 0, 0.008}, kNinetyNine), 1);
  EXPECT_LT(budgets_for({500, 2, 2, 0, 0.004}, kNinetyNine), 1);
  EXPECT_LT(budgets_for({50'000, 400, 400, 0, 0.008}, kNinetyNine), 1);
}

TEST(Forecast, GoesByTheDistanceWhereSamplesAreTooFewToCount) {
  EXPECT_LT(budgets_for({30, 0, 0, 0, 0.001}, kNinetyNine), 1);
  EXPECT_GT(budgets_for({30, 0, 0, 0, 0.03}, kNinetyNine), 1);
}

TEST(Forecast, NeverExcusesALossThatWasSeen) {
  EXPECT_GE(budgets_for({100, 3, 3, 0, 1e-5}, kNinetyNine), 3);
  EXPECT_GE(budgets_for({100, 3, 3, 0, 1e-5}, kOnePoint), 3 - 1e-9);
}

TEST(Forecast, DistrustsALuckyScoreOnManyChangedAnswers) {
  EXPECT_GT(budgets_for({400, 40, 15, 15, 0.1}, kOnePoint), 1);
  EXPECT_LT(budgets_for({400, 6, 3, 3, 0.015}, kOnePoint), 1);
}

TEST(Forecast, ARougherCopyThatLosesNothingSpeaksForAFinerOne) {
  const FileCandidate finer = classifier_with({400, 28, 12, 12, 0.07});
  const std::vector harmless{classifier_with({400, 160, 50, 50, 0.4})};
  const std::vector harmful{classifier_with({400, 160, 150, 0, 0.4})};
  EXPECT_GT(forecast(finer, {}, kOnePoint).high, 1);
  EXPECT_LT(forecast(finer, harmless, kOnePoint).high, 1);
  EXPECT_EQ(forecast(finer, harmful, kOnePoint).high, forecast(finer, {}, kOnePoint).high);
}

TEST(Forecast, HoldsACandidateToEachLimitAndABrokenOneToNone) {
  FileCandidate one = classifier_with({400, 0, 0, 0, 1e-4});
  EXPECT_LT(forecast(one, {}, {.max_drop = 0.01, .min_sqnr_db = 15}).high, 1);
  EXPECT_GT(forecast(one, {}, {.max_drop = 0.01, .min_sqnr_db = 25}).high, 1);
  one.reason = "loses the class 'cat'";
  EXPECT_TRUE(std::isinf(forecast(one, {}, {.max_drop = 1}).low));
}

using Units = std::vector<std::size_t>;

TEST(Ladder, StartsWithWhatIsSlowerAndThenGoesByHarmForSaving) {
  const std::vector<UnitWorth> units{{4, 0.4}, {2, 0.01}, {0, -0.1}, {0.1, 0.1}};
  const std::vector<Rung> ladder = ladder_of(units);
  ASSERT_EQ(ladder.size(), 4U);
  EXPECT_EQ(ladder.front().units, Units{2});
  EXPECT_EQ(ladder.back().units, (Units{2, 1, 0, 3}));
  EXPECT_NEAR(ladder[1].cost, -0.09, 1e-12);
  EXPECT_NEAR(ladder[1].harm_left, 4.1 / 6.1, 1e-12);
}

TEST(Ladder, TakesTheReadersAlongAndGrowsAFloatRegionBeforeItStartsAnother) {
  std::vector<UnitWorth> chain(8, {0.001, 0.1});
  for (std::size_t i = 0; i + 1 < chain.size(); ++i) {
    chain[i].along = {i + 1};
    chain[i].neighbours.push_back(i + 1);
    chain[i + 1].neighbours.push_back(i);
  }
  chain[0].harm = 10;
  chain[2].harm = 1;
  chain[5].harm = 1.2;
  const std::vector<Rung> ladder = ladder_of(chain);
  EXPECT_EQ(ladder[1].units, (Units{0, 1}));
  EXPECT_EQ(ladder[2].units, (Units{0, 1, 2, 3}));
}

TEST(Ladder, IsClimbedToTheLowestRungWithinTheBudgetInFewTrials) {
  std::vector<UnitWorth> units;
  units.reserve(100);
  for (int i = 0; i < 100; ++i) units.push_back({std::pow(0.9, i), 0.005});
  const std::vector<Rung> ladder = ladder_of(units);
  // The harms mislead: the true loss falls more slowly, and is within the budget from rung 44 on.
  const auto loss_at = [](std::size_t rung) { return 4 * std::pow(0.968, rung); };
  Units tried;
  climb(ladder, {loss_at(0), 1, 0.015,
                 [&](const Rung& rung) { return loss_at(tried.emplace_back(rung.units.size())); }});
  std::erase_if(tried, [&](std::size_t rung) { return loss_at(rung) > 1; });
  ASSERT_FALSE(tried.empty());
  EXPECT_LE(std::ranges::min(tried), 48U);
}

TEST(Ladder, TriesNoRungThatABetterCandidateBeats) {
  const std::vector<Rung> ladder = ladder_of(std::vector<UnitWorth>(20, {1, 0.025}));
  double most = 0;
  climb(ladder, {100, 0.2, 0, [&](const Rung& rung) {
                   most = std::max(most, rung.cost);
                   return 50.0;
                 }});
  EXPECT_GT(most, 0);
  EXPECT_LT(most, 0.2);
}

}  // namespace
}  // namespace ort_runner
