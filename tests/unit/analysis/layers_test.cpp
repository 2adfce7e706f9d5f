#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "analysis/layers/cure.hpp"
#include "analysis/layers/cure_results.hpp"

namespace ort_runner {
namespace {

using Units = std::vector<std::size_t>;

OutputSketch sketch_of(const std::vector<float>& values) {
  std::vector<NamedTensor> outputs;
  outputs.push_back({"y", Tensor(ElementType::kFloat32, {std::ssize(values)})});
  std::memcpy(outputs[0].tensor.bytes().data(), values.data(), values.size() * sizeof(float));
  OutputSketch sketch;
  sketch.add(outputs);
  return sketch;
}

// A chain whose units each add their error to an element of their own, so that the errors add up.
struct Chain {
  explicit Chain(std::vector<double> unit_errors,
                 ConversionFormat format = ConversionFormat::kDynamic)
      : errors(std::move(unit_errors)),
        conversion{.format = format},
        trials(outputs(Converted(errors.size())),
               [this](const Converted& model) { return outputs(model); }) {
    for (std::size_t i = 0; i < errors.size(); ++i) {
      ConvertedUnit& unit = conversion.units.emplace_back();
      if (i > 0) unit.before = {i - 1};
      if (i + 1 < errors.size()) unit.after = {i + 1};
    }
  }

  // In QDQ, a unit's result is rounded as long as its reader is converted.
  OutputSketch outputs(const Converted& model) const {
    std::vector<float> values(errors.size() + 1);
    values.back() = 1;
    for (std::size_t i = 0; i < errors.size(); ++i) {
      const bool by_reader =
          conversion.format == ConversionFormat::kQdq && i + 1 < model.size() && model[i + 1];
      if (model[i] || by_reader) values[i] = static_cast<float>(std::sqrt(errors[i]));
    }
    return sketch_of(values);
  }

  std::vector<Harm> harms() { return measure_harm(conversion, Converted(errors.size()), trials); }

  FoundCure cure(std::optional<double> most_error = {}) {
    const auto is_met = [&](const Converted& model) {
      ++full_evaluations;
      const double whole = trials.error_of(Converted(errors.size(), true));
      return trials.error_of(model) <= most_error.value_or(whole * kLeftOfLoss);
    };
    return find_cure(conversion, harms(), trials, {is_met, most_error.has_value()});
  }

  std::vector<double> errors;
  Conversion conversion;
  SpliceTrials trials;
  int full_evaluations = 0;
};

TEST(Harm, IsEachUnitsOwnPartOfTheError) {
  Chain chain({1e-4, 4e-2, 0, 9e-4});
  const auto harms = chain.harms();
  for (std::size_t i = 0; i < harms.size(); ++i) EXPECT_NEAR(harms[i].error, chain.errors[i], 1e-8);
  EXPECT_EQ(worst_first(harms), (Units{1, 3, 0, 2}));
  EXPECT_EQ(chain.trials.count(), 5);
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
  EXPECT_EQ(chain.trials.count(), harm_trials(errors.size()));
}

TEST(Harm, IsMeasuredBehindAUnitThatMakesTheOutputsInfinite) {
  Chain chain({1e-4, INFINITY, 1e-5, 1e-2});
  const auto harms = chain.harms();
  EXPECT_EQ(worst_first(harms), (Units{1, 3, 0, 2}));
  EXPECT_NEAR(harms[3].error, 1e-2, 1e-8);
}

TEST(Harm, IsNotChargedForAnOverflowThatOnlyACutCauses) {
  Chain chain({1e-4, 1e-5, 1e-5, 1e-2});
  SpliceTrials trials(chain.trials.reference, [&](const Converted& model) {
    return model[1] && !model[2] ? sketch_of(std::vector(5, INFINITY)) : chain.outputs(model);
  });
  const auto harms = measure_harm(chain.conversion, Converted(4), trials);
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
  Chain chain({1e-5, 1e-5, 4e-2, 1e-5, 1e-4, 1e-5}, ConversionFormat::kQdq);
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
  EXPECT_TRUE(find_cure(chain.conversion, chain.harms(), chain.trials, goal).is_enough);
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
  EXPECT_FALSE(recovers_most(case_with(10), case_with(16)));
  EXPECT_TRUE(recovers_most(case_with(10), case_with(16.1)));
  EXPECT_TRUE(recovers_most(case_with(10, 0.1), case_with(13, 0.02)));
  EXPECT_FALSE(recovers_most(case_with(10, 0.1), case_with(13, 0.04)));
  EXPECT_TRUE(recovers_most(case_with(10, 0.1), case_with(20, 0.04)));
  EXPECT_FALSE(recovers_most(case_with(10, 0.1), case_with(20, 0.06)));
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
