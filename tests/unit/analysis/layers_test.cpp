#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "analysis/layers/cure.hpp"
#include "analysis/layers/cure_results.hpp"

namespace ort_runner {
namespace {

using Units = std::vector<std::size_t>;

// A chain whose units each add their error to an element of their own, so that the errors add up.
struct Chain : SpliceTrials {
  explicit Chain(std::vector<double> unit_errors, bool is_qdq = false)
      : errors(std::move(unit_errors)) {
    for (std::size_t i = 0; i < errors.size(); ++i) {
      ConvertedUnit& unit = conversion.units.emplace_back(ConvertedUnit{.is_static = is_qdq});
      if (i > 0) unit.before = {i - 1};
      if (i + 1 < errors.size()) unit.after = {i + 1};
    }
  }

  // In QDQ, a unit's result is rounded as long as its reader is converted.
  bool has_error(const Converted& model, std::size_t i) const {
    return model[i] || (conversion.units[i].is_static && i + 1 < model.size() && model[i + 1]);
  }

  double error_between(const Converted& from, const Converted& to) override {
    tried.insert({from, to});
    if (overflows(from) != overflows(to)) return INFINITY;
    double error = 0;
    for (std::size_t i = 0; i < errors.size(); ++i)
      error += has_error(from, i) == has_error(to, i) ? 0 : errors[i];
    return error;
  }

  double error_of(const Converted& model) override {
    return error_between(Converted(errors.size()), model);
  }

  std::vector<Harm> harms() { return measure_harm(conversion, Converted(errors.size()), *this); }

  FoundCure cure(std::optional<double> most_error = {}) {
    const auto is_met = [&](const Converted& model) {
      ++full_evaluations;
      const double whole = error_of(Converted(errors.size(), true));
      return error_of(model) <= most_error.value_or(whole * kLeftOfLoss);
    };
    return find_cure(conversion, harms(), *this, {is_met, most_error.has_value()});
  }

  std::vector<double> errors;
  Conversion conversion;
  std::function<bool(const Converted&)> overflows = [](const Converted&) { return false; };
  std::set<Converted> tried;
  int full_evaluations = 0;
};

TEST(Harm, IsEachUnitsOwnPartOfTheError) {
  Chain chain({1e-4, 4e-2, 0, 9e-4});
  const auto harms = chain.harms();
  for (std::size_t i = 0; i < harms.size(); ++i) EXPECT_NEAR(harms[i].error, chain.errors[i], 1e-8);
  EXPECT_EQ(worst_first(harms), (Units{1, 3, 0, 2}));
  EXPECT_EQ(chain.tried.size(), 5);
}

TEST(Harm, SinglesOutTheWorstOfALargeGraphInFewTrials) {
  std::vector<double> errors(1000, 1e-7);
  errors[613] = 1e-2;
  errors[40] = 1e-3;
  Chain chain(errors);
  const auto harms = chain.harms();
  const Units order = worst_first(harms);
  EXPECT_EQ(Units(order.begin(), order.begin() + 2), (Units{613, 40}));
  EXPECT_EQ(harms[40].measured_with, 1);
  EXPECT_GT(harms[900].measured_with, 1);
  EXPECT_EQ(chain.tried.size(), harm_trials(errors.size()));
}

TEST(Harm, IsMeasuredBehindAUnitThatMakesTheOutputsInfinite) {
  Chain chain({1e-4, INFINITY, 1e-5, 1e-2});
  const auto harms = chain.harms();
  EXPECT_EQ(worst_first(harms), (Units{1, 3, 0, 2}));
  EXPECT_NEAR(harms[3].error, 1e-2, 1e-8);
}

TEST(Harm, IsNotChargedForAnOverflowThatOnlyACutCauses) {
  Chain chain({1e-4, 1e-5, 1e-5, 1e-2});
  chain.overflows = [](const Converted& model) { return model[1] && !model[2]; };
  const auto harms = chain.harms();
  EXPECT_EQ(worst_first(harms), (Units{3, 0, 1, 2}));
  EXPECT_EQ(harms[1].measured_with, 2);
}

TEST(Cure, IsTheCulpritAloneAndIsCheckedOnce) {
  Chain chain({1e-4, 1e-4, 4e-2, 1e-4, 1e-4, 1e-4});
  const FoundCure cure = chain.cure();
  EXPECT_EQ(cure.units, Units{2});
  EXPECT_TRUE(cure.is_enough && cure.is_short);
  EXPECT_EQ(chain.full_evaluations, 1);
}

TEST(Cure, TakesTheReaderTooWhereThatKeepsATensorRounded) {
  Chain chain({1e-5, 1e-5, 4e-2, 1e-5, 1e-4, 1e-5}, true);
  EXPECT_EQ(chain.cure().units, (Units{2, 3}));
}

TEST(Cure, IsNotEnoughWhenTheLossIsSpread) {
  Chain chain(std::vector(20, 1e-3));
  const FoundCure cure = chain.cure();
  EXPECT_FALSE(cure.is_enough);
  EXPECT_EQ(cure.units.size(), short_list_limit(20));
}

TEST(Cure, IsEnoughIfAllSamplesSaySoThoughTheTrialsDoNot) {
  Chain chain(std::vector(20, 1e-3));
  const CureGoal goal{[](const Converted&) { return true; }};
  EXPECT_TRUE(find_cure(chain.conversion, chain.harms(), chain, goal).is_enough);
}

AccuracyCase case_with(double sqnr_db, std::optional<double> clear_drop = {}) {
  AccuracyCase one;
  OutputAccuracy& output = one.outputs.emplace_back();
  output.is_identical = false;
  output.sqnr_db = sqnr_db;
  if (clear_drop) {
    TaskScore& score = one.score.emplace();
    score.drop = clear_drop;
    score.drop_low = *clear_drop / 2;
  }
  return one;
}

TEST(Cure, RecoversMostWithThreeQuartersOfTheErrorOrOfTheDrop) {
  EXPECT_FALSE(recovers_most(case_with(10), case_with(16), 1));
  EXPECT_TRUE(recovers_most(case_with(10), case_with(16.1), 1));
  EXPECT_TRUE(recovers_most(case_with(10, 0.1), case_with(13, 0.02), 1));
  EXPECT_FALSE(recovers_most(case_with(10, 0.1), case_with(13, 0.04), 1));
  EXPECT_TRUE(recovers_most(case_with(10, 0.1), case_with(20, 0.04), 1));
  EXPECT_FALSE(recovers_most(case_with(10, 0.1), case_with(20, 0.06), 1));
}

AccuracyCase case_keeping(std::uint64_t kept, std::uint64_t boxes) {
  AccuracyCase one = case_with(31.8);
  one.answers = {.task = TaskKind::kBoxes,
                 .agreement = static_cast<double>(kept) / static_cast<double>(boxes),
                 .answers = boxes,
                 .answers_kept = kept};
  return one;
}

TEST(Cure, GoesByTheAnswersWhereThereIsATask) {
  EXPECT_TRUE(recovers_most(case_keeping(21, 68), case_keeping(62, 68), 0.9));
  EXPECT_FALSE(recovers_most(case_keeping(21, 68), case_keeping(50, 68), 0.9));
  EXPECT_TRUE(recovers_most(case_keeping(21, 68), case_keeping(50, 68), 0.1));
  EXPECT_FALSE(recovers_most(case_keeping(21, 68), case_keeping(30, 68), 0.1));
  // One lost answer may come back by chance.
  EXPECT_FALSE(recovers_most(case_keeping(67, 68), case_keeping(68, 68), 0.9));
  AccuracyCase loses_a_class = case_keeping(67, 68);
  loses_a_class.answers.lost_classes = {{"rare", 1, 0}};
  EXPECT_FALSE(recovers_most(case_keeping(21, 68), loses_a_class, 0.1));
}

TEST(Cure, IsTimedBatchByBatchAndNotByAColdCall) {
  EXPECT_EQ(paired_time_ratio(std::vector{90.0, 3.0, 30.0}, std::vector{2.0, 2.0, 20.0}), 1.5);
  EXPECT_EQ(paired_time_ratio(std::vector{1.0}, std::vector{0.0}), std::nullopt);
}

TEST(Cure, IsTheShortestThatMeetsAGateEvenIfLong) {
  Chain chain(std::vector(20, 1e-3));
  const FoundCure cure = chain.cure(8.5e-3);
  EXPECT_EQ(cure.units.size(), 12);
  EXPECT_TRUE(cure.is_enough);
  EXPECT_FALSE(cure.is_short);
  EXPECT_LE(chain.full_evaluations, 7);
}

TEST(ExclusionCode, KeepsANameAsText) {
  const Conversion conversion{.format = ConversionFormat::kDynamic,
                              .units = {{.nodes_as_told = {"a\"]\\\nb"}}}};
  EXPECT_EQ(exclusion_code(conversion, {0}),
            R"(quantize_dynamic(model, output, nodes_to_exclude=["a\"]\\\x0ab"]))");
}

}  // namespace
}  // namespace ort_runner
