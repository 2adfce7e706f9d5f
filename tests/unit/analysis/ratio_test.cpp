#include "analysis/statistics/ratio.hpp"

#include <cmath>

#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

TEST(StudentT, MatchesPublishedBounds) {
  EXPECT_NEAR(t_bound(0.05, 1), 12.706, 1e-3);
  EXPECT_NEAR(t_bound(0.05, 2), 4.303, 1e-3);
  EXPECT_NEAR(t_bound(0.01, 5), 4.032, 1e-3);
  EXPECT_NEAR(t_bound(0.05, 28), 2.048, 1e-3);
  EXPECT_NEAR(t_bound(0.001, 120), 3.373, 1e-3);
}

TEST(Ratio, OneDisturbedProcessDoesNotMoveIt) {
  const Ratio ratio = paired_ratio(std::vector{0.09, 0.1, 0.11, 0.1, 0.1, 5.0}, 0.05);
  EXPECT_NEAR(ratio.value, std::exp(0.1025), 1e-9);
  EXPECT_EQ(verdict_of(ratio, 0.02), Verdict::kSlower);
  EXPECT_FALSE(paired_ratio(std::vector{1.0, 1.0}, 0.05).interval);
}

TEST(Ratio, AGainThatComesInOneSpellIsNotYetKnown) {
  std::vector<double> in_a_spell;
  std::vector<double> scattered;
  for (int round = 0; round < 40; ++round) {
    in_a_spell.push_back(round < 20 ? -0.6 : 0.01 * (round % 3));
    scattered.push_back(round % 2 == 0 ? -0.6 : 0.01 * (round % 3));
  }
  EXPECT_EQ(verdict_of(paired_ratio(in_a_spell, 0.04), 0.02), Verdict::kUndecided);
  EXPECT_EQ(verdict_of(paired_ratio(scattered, 0.04), 0.02), Verdict::kFaster);
}

TEST(Ratio, Verdicts) {
  const auto verdict = [](double low, double value, double high) {
    return verdict_of({value, Interval{low, high}}, 0.02);
  };
  EXPECT_EQ(verdict(0.5, 0.6, 0.99), Verdict::kFaster);
  EXPECT_EQ(verdict(1.01, 1.05, 1.1), Verdict::kSlower);
  EXPECT_EQ(verdict(1.005, 1.01, 1.015), Verdict::kSame);
  EXPECT_EQ(verdict(1.005, 1.015, 1.025), Verdict::kUndecided);
  EXPECT_EQ(verdict(0.9, 1.5, 2), Verdict::kUndecided);
  EXPECT_EQ(verdict_of({9}, 0.02), Verdict::kUndecided);
}

TEST(Ratio, SeparateRunsNeedASpreadOnOneSide) {
  const std::vector spread{-0.1, 0.0, 0.1};
  const std::vector one{1.0};
  EXPECT_FALSE(unpaired_ratio(one, one, 0.05).interval);
  // 4.303 * 0.1 * sqrt(1 + 1/3), and 2.776 * 0.1 * sqrt(2/3)
  EXPECT_NEAR(std::log(unpaired_ratio(spread, one, 0.05).interval->low), 1 - 0.4968, 1e-3);
  EXPECT_NEAR(std::log(unpaired_ratio(one, spread, 0.05).interval->high), -1 + 0.4968, 1e-3);
  EXPECT_NEAR(std::log(unpaired_ratio(spread, spread, 0.05).interval->high), 0.2267, 1e-3);
}

TEST(Ratio, OneDisturbedProcessDoesNotMoveSeparateRuns) {
  const std::vector steady{0.0, 0.01, -0.01, 0.02, -0.02, 0.0, 0.01, -0.01, 0.0, 0.0};
  std::vector disturbed = steady;
  disturbed.back() = 1;
  const Ratio ratio = unpaired_ratio(disturbed, steady, 0.05);
  EXPECT_NEAR(ratio.value, 1, 0.005);
  EXPECT_LT(ratio.interval.value().high, 1.02);
}

TEST(BalancedOrder, FavoursNoCase) {
  constexpr std::size_t kCases = 3;
  std::map<std::pair<std::size_t, std::size_t>, int> in_place;
  int first_before_second = 0;
  for (std::size_t round = 0; round < 2 * kCases; ++round) {
    const auto order = balanced_order(kCases, round);
    for (std::size_t place = 0; place < kCases; ++place) ++in_place[{order[place], place}];
    first_before_second += std::ranges::find(order, 0) < std::ranges::find(order, 1) ? 1 : 0;
  }
  EXPECT_EQ(in_place.size(), kCases * kCases);
  EXPECT_THAT(in_place, testing::Each(testing::Pair(testing::_, 2)));
  EXPECT_EQ(first_before_second, kCases);
}

struct Simulation {
  double with_a_miss = 0;  // the share of comparisons in which any interval missed the truth
  double with_a_claim = 0;
  double mean_rounds = 0;
};

// Each process is off by about 4%, and one in ten is slowed by up to 60%, as on a shared machine.
Simulation simulate(std::size_t rivals, double true_ratio, std::size_t most_rounds) {
  constexpr int kTrials = 400;
  std::mt19937 random(11);
  const auto uniform = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  const auto noise = [&] {
    double sum = 0;
    for (int i = 0; i < 3; ++i) sum += (uniform() - 0.5) * 0.08;
    return sum + (uniform() < 0.1 ? uniform() * 0.47 : 0);
  };
  Simulation result;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<std::vector<double>> log_ratios(rivals);
    std::optional<double> alpha;
    while (!alpha && log_ratios.front().size() < most_rounds) {
      const double baseline = noise();
      for (auto& values : log_ratios) values.push_back(std::log(true_ratio) + noise() - baseline);
      alpha = alpha_if_clear(log_ratios, {});
    }
    std::vector<Ratio> ratios;
    ratios.reserve(rivals);
    for (const auto& values : log_ratios)
      ratios.push_back(paired_ratio(values, alpha.value_or(final_alpha(rivals))));
    const auto misses = [&](const Ratio& r) {
      return r.interval->low > true_ratio || r.interval->high < true_ratio;
    };
    const auto claims = [](const Ratio& r) {
      return verdict_of(r, 0.02) == Verdict::kFaster || verdict_of(r, 0.02) == Verdict::kSlower;
    };
    result.with_a_miss += std::ranges::any_of(ratios, misses) ? 1.0 / kTrials : 0;
    result.with_a_claim += std::ranges::any_of(ratios, claims) ? 1.0 / kTrials : 0;
    result.mean_rounds += static_cast<double>(log_ratios.front().size()) / kTrials;
  }
  return result;
}

TEST(EarlyStopping, NeitherLooksNorCasesRaiseTheErrorRate) {
  for (const auto& [rivals, rounds] :
       {std::pair(1, 4), std::pair(1, 15), std::pair(1, 100), std::pair(6, 30)}) {
    const Simulation same = simulate(rivals, 1, rounds);
    EXPECT_LE(same.with_a_claim, 0.05) << rivals << " " << rounds;
    EXPECT_LE(same.with_a_miss, 0.06) << rivals << " " << rounds;
  }
}

TEST(EarlyStopping, FindsRealDifferencesAndStopsSoonerForLargeOnes) {
  const Simulation small = simulate(1, 1.05, 60);
  EXPECT_GE(small.with_a_claim, 0.9);
  EXPECT_LE(small.with_a_miss, 0.06);
  EXPECT_LT(simulate(1, 2, 60).mean_rounds, 8);
}

TEST(EarlyStopping, WaitsUntilAGateIsSettled) {
  const std::vector<std::vector<double>> slower{{0.09, 0.1, 0.11, 0.09, 0.1, 0.11}};
  EXPECT_TRUE(alpha_if_clear(slower, {}));
  EXPECT_FALSE(alpha_if_clear(slower, {.fail_if_slower = 0.1}));
}

}  // namespace
}  // namespace ort_runner::test
