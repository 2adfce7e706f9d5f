#include "analysis/judge/judge.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "analysis/judge/verdict.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

using enum Precision;
using Floats = std::vector<float>;
using Outputs = std::vector<NamedTensor>;
using testing::HasSubstr;

template <class T = float>
NamedTensor output(std::string name, const std::vector<T>& numbers, Shape shape = {}) {
  Tensor tensor(std::is_same_v<T, float> ? ElementType::kFloat32 : ElementType::kInt64,
                shape.empty() ? Shape{std::ssize(numbers)} : std::move(shape));
  std::copy_n(reinterpret_cast<const char*>(numbers.data()), tensor.bytes().size(),
              tensor.bytes().data());
  return {std::move(name), std::move(tensor)};
}

template <class... Each>
Outputs outputs(Each... each) {
  Outputs all;
  (all.push_back(std::move(each)), ...);
  return all;
}

// The reference is in float32, and the data counts as real.
CheckedOutputs judged(std::span<const Outputs> reference, std::span<const Outputs> actual,
                      Standard standard) {
  Reference known;
  known.find_tasks({}, reference.front());
  for (const Outputs& sample : reference) known.add(sample);
  standard.gives_verdict = true;
  Judge judge(known, std::move(standard));
  for (std::size_t i = 0; i < reference.size(); ++i) judge.add({i, reference[i], actual[i]});
  return judge.verdict();
}

CheckedOutputs check_named(const Outputs& reference, const Outputs& actual,
                           Precision precision = kFull) {
  return judged({&reference, 1}, {&actual, 1}, {.own = precision});
}

std::vector<Outputs> as_outputs(const std::vector<Floats>& sets, const Shape& shape = {},
                                const std::string& name = "y") {
  std::vector<Outputs> all;
  all.reserve(sets.size());
  for (const Floats& set : sets) all.push_back(outputs(output(name, set, shape)));
  return all;
}

CheckedOutputs check_sets(const std::vector<Floats>& reference, const std::vector<Floats>& actual,
                          Precision precision = kFull, const Tolerances& given = {},
                          const Shape& shape = {}, const std::string& name = "y") {
  return judged(as_outputs(reference, shape, name), as_outputs(actual, shape, name),
                {.own = precision, .given = given});
}

CheckedOutputs check(const Floats& reference, const Floats& actual, Precision precision = kFull,
                     const Tolerances& given = {}, const Shape& shape = {}) {
  return check_sets({reference}, {actual}, precision, given, shape);
}

Floats noisy(Floats values, float deviation, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal(0, deviation);
  for (float& value : values) value += normal(random);
  return values;
}

Floats gaussian(std::size_t count, unsigned seed = 0) { return noisy(Floats(count), 1, seed); }

Floats rounded_to(Floats values, float step) {
  for (float& value : values) value = std::round(value / step) * step;
  return values;
}

Floats softmax(Floats logits, float sharpness) {
  for (float& value : logits) value = std::exp(value * sharpness);
  const float sum = std::accumulate(logits.begin(), logits.end(), 0.0F);
  for (float& value : logits) value /= sum;
  return logits;
}

// Four channels of boxes, and then the scores.
Floats detections(std::size_t channels, std::size_t anchors, bool has_channels_last,
                  unsigned seed = 0) {
  Floats values = gaussian(channels * anchors, seed);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t channel = has_channels_last ? i % channels : i / anchors;
    values[i] = (channel < 4 ? 640.0F : 1.0F) / (1 + std::exp(-2 * values[i]));
  }
  return values;
}

TEST(Judge, KnownAnswers) {
  const OutputError error =
      check_sets({{4, 3, 1, 1}}, {{3, 4, 1, 1}}, kFull, {}, {1, 4}, "logits").check.outputs.at(0);
  EXPECT_EQ(error.mismatches, 2);
  EXPECT_EQ(error.max_abs_error, 1);
  EXPECT_NEAR(error.max_rel_error.value(), 1.0 / 3, 1e-9);
  EXPECT_NEAR(error.cosine_similarity.value(), 26.0 / 27, 1e-9);
  EXPECT_EQ(error.top_1_agreement, 0);
  EXPECT_EQ(error.k, 2);
  EXPECT_EQ(error.top_k_agreement, 1);
}

TEST(Judge, FiguresCoverAllSetsAndNameTheWorst) {
  const auto [match, found, answers] =
      check_sets({{2, 1}, {2, 1}, {2, 1}, {2, 1}}, {{2, 1}, {2, 1.5}, {2, 4}, {2, 1}}, kFull, {},
                 {1, 2}, "logits");
  EXPECT_EQ(match, false);
  EXPECT_EQ(found.data_sets_checked, 4);
  EXPECT_EQ(found.data_sets_mismatched, 2);
  EXPECT_EQ(found.data_set, 2);
  const OutputError& error = found.outputs.at(0);
  EXPECT_EQ(error.elements, 8);
  EXPECT_EQ(error.max_abs_error, 3);
  EXPECT_EQ(answers.agreement, 0.75);
  EXPECT_NEAR(error.cosine_similarity.value(), 23.5 / std::sqrt(20 * 36.25), 1e-9);
}

TEST(Judge, TolerancesFollowThePrecisionUnlessGiven) {
  EXPECT_EQ(check({100, 0}, {100.5, 0.5}).match, false);
  EXPECT_EQ(check({100, 0}, {100.5, 0.5}, kHalf).match, true);
  EXPECT_EQ(check({100, 0}, {100.5, 0.5}, kHalf, {.absolute = 0.1}).match, false);
  EXPECT_EQ(check({1e-9, 0}, {0, 0}, kQuantised).match, false);
}

TEST(Judge, AGivenAtolLeavesOnlyTheFormula) {
  const Floats wanted = detections(5, 100, true);
  const Floats got = rounded_to(wanted, 2.5);
  const auto match = [&](const Tolerances& given) {
    return check(wanted, got, kQuantised, given, {1, 100, 5}).match;
  };
  EXPECT_EQ(match({.absolute = 1.26, .relative = 0}), true);
  EXPECT_EQ(match({.absolute = 1.2, .relative = 0}), false);
  EXPECT_EQ(match({.relative = 0.1}), false);
  EXPECT_EQ(match({.relative = 1}), true);
}

TEST(Judge, NoToleranceExcusesANonFiniteValue) {
  const CheckedOutputs result = check({1, 1, NAN}, {INFINITY, NAN, NAN}, kFull, {1e30, 1e30});
  EXPECT_EQ(result.check.outputs.at(0).mismatches, 2);
  EXPECT_EQ(result.check.outputs.at(0).nans, 2);
  EXPECT_EQ(result.check.outputs.at(0).infinities, 1);
}

TEST(Judge, IntegersMustBeEqualToTheLastBit) {
  constexpr std::int64_t kLarge = std::int64_t{1} << 60;
  EXPECT_EQ(check_named(outputs(output<std::int64_t>("y", {kLarge})),
                        outputs(output<std::int64_t>("y", {kLarge + 1})))
                .match,
            false);
}

TEST(Judge, BoxesHideNoScoresOnEitherAxis) {
  for (const std::int64_t channels : {5, 15, 84}) {
    for (const bool is_last : {false, true}) {
      const Shape shape = is_last ? Shape{1, 200, channels} : Shape{1, channels, 200};
      const Floats wanted = detections(static_cast<std::size_t>(channels), 200, is_last);
      Floats sound = wanted;
      Floats shifted = wanted;
      for (float& value : sound) value = rounded_to({value}, value > 1 ? 2.5F : 0.004F)[0];
      for (float& value : shifted) value += 0.01F;
      EXPECT_EQ(check(wanted, rounded_to(wanted, 2.5), kQuantised, {}, shape).match, false);
      EXPECT_NE(check(wanted, sound, kQuantised, {}, shape).match, false);
      EXPECT_EQ(check(wanted, shifted, kFull, {}, shape).match, false);
    }
  }
}

TEST(Judge, ARowHasChannelsByItsSizesOrOverSets) {
  Floats row = detections(84, 1, true);
  EXPECT_EQ(check(row, rounded_to(row, 2.5), kQuantised).match, false);
  std::vector<Floats> wanted;
  std::vector<Floats> got;
  got.reserve(20);
  for (unsigned set = 0; set < 20; ++set) {
    got.push_back(rounded_to(wanted.emplace_back(detections(5, 1, true, set)), 2.5));
  }
  EXPECT_THAT(check_sets(wanted, got, kQuantised, {}, {1, 5}).check.outputs.at(0).problem.value(),
              HasSubstr("channel 4 of axis 1"));
}

TEST(Judge, AMaskHidesNothing) {
  Floats wanted = gaussian(100);
  wanted[7] = -1e9;
  Floats got = wanted;
  got[20] += 0.1F;
  EXPECT_EQ(check(wanted, got).match, false);
}

TEST(Judge, WithoutATaskOnlyASlightErrorMatchesAndOnlyAGrossOneFails) {
  for (const Shape& shape : {Shape{960}, {1, 960}, {1, 4, 240}, {1, 120, 8}, {1, 60, 4, 4}}) {
    for (unsigned seed = 0; seed < 10; ++seed) {
      const Floats wanted = gaussian(960, seed);
      const auto match = [&](float error) {
        return check(wanted, noisy(wanted, error, seed + 10), kQuantised, {}, shape).match;
      };
      EXPECT_EQ(match(0.05F), true);
      EXPECT_EQ(match(0.25F), std::nullopt);
      EXPECT_EQ(match(0.7F), false);
    }
  }
}

TEST(Judge, GeneratedInputsShowGrossDamageButNoMatchAtLowerPrecision) {
  const Floats wanted = gaussian(1000);
  const auto match = [&](float error, Precision precision) {
    return judged(as_outputs({wanted}, {1, 1000}, "logits"),
                  as_outputs({noisy(wanted, error, 1)}, {1, 1000}, "logits"),
                  {.own = precision, .is_generated = true})
        .match;
  };
  EXPECT_EQ(match(1e-6F, kFull), true);
  EXPECT_EQ(match(1e-6F, kHalf), std::nullopt);
  EXPECT_EQ(match(0.01F, kQuantised), std::nullopt);
  EXPECT_EQ(match(0.8F, kQuantised), false);
}

TEST(Judge, TinyProbabilitiesMayBeRoundedAway) {
  std::vector<Floats> wanted;
  std::vector<Floats> got;
  for (unsigned set = 0; set < 200; ++set) {
    wanted.push_back(softmax(gaussian(200, set), 5));
    got.push_back(rounded_to(softmax(noisy(gaussian(200, set), 0.02F, set + 50), 5), 1.0F / 255));
    EXPECT_NE(check(wanted.back(), got.back(), kQuantised).match, false);
  }
  EXPECT_EQ(check_sets(wanted, got, kQuantised).match, true);
}

TEST(Judge, AtLowerPrecisionTheClassesDecideWhateverTheCosine) {
  const auto over_sets = [](float deviation) {
    std::vector<Floats> wanted;
    std::vector<Floats> got;
    got.reserve(500);
    for (unsigned set = 0; set < 500; ++set) {
      got.push_back(noisy(wanted.emplace_back(noisy(Floats(10, 8), 1, set)), deviation, set + 500));
    }
    return check_sets(wanted, got, kQuantised, {}, {1, 10}, "logits");
  };
  const CheckedOutputs poor = over_sets(0.4F);
  EXPECT_GT(poor.check.outputs.at(0).cosine_similarity, 0.998);
  EXPECT_NEAR(poor.answers.agreement.value(), 0.75, 0.06);
  EXPECT_EQ(poor.match, false);
  EXPECT_EQ(over_sets(0.05F).match, true);
}

TEST(Judge, WhatCouldNotHaveFailedIsNotChecked) {
  for (const Floats& blank : {Floats{}, {NAN, NAN}, {0.5, 0.5}, {0}}) {
    const auto [match, found, answers] = check(blank, blank);
    EXPECT_EQ(match, std::nullopt);
    EXPECT_THAT(found.skipped.value(), HasSubstr("'y' is"));
    EXPECT_EQ(check(blank, Floats(std::max<std::size_t>(blank.size(), 1), 3)).match, false);
  }
  EXPECT_EQ(check({0.7F}, {0.7F}).match, true);
  EXPECT_EQ(check_sets({{0, 0}, {1, 1}}, {{0, 0}, {1, 1}}).match, true);
  const std::vector<Floats> stuck(20, {0.7F});
  EXPECT_EQ(check_sets(stuck, stuck).match, std::nullopt);
}

TEST(Judge, ABlankOutputLeavesTheOthersChecked) {
  const auto with_label = [](std::int64_t label) {
    const auto all = [&] {
      return outputs(output("boxes", Floats{}), output<std::int64_t>("n", {label}));
    };
    return check_named(all(), all());
  };
  EXPECT_THAT(warnings_about(with_label(3)).at(0).message, HasSubstr("'boxes' is empty"));
  EXPECT_EQ(with_label(0).match, std::nullopt);
  const auto first_class = [] { return outputs(output<std::int64_t>("label", {0})); };
  EXPECT_EQ(check_named(first_class(), first_class()).match, true);
}

TEST(Judge, ASingleScoreOrASetOfZerosTakesTheScaleOfAllSets) {
  const Floats usual = gaussian(32);
  EXPECT_EQ(check_sets({usual, Floats(32)}, {usual, Floats(32, 1e-7F)}, kFull, {}, {4, 8}).match,
            true);
  EXPECT_EQ(check_sets({{5}, {0.001F}}, {{5}, {0.003F}}, kHalf).match, true);
}

TEST(Judge, PairsByNameThenByPositionOrShape) {
  const auto one = [](const char* name, float value) { return output(name, Floats{value}); };
  const auto match = [&](const Outputs& actual) {
    return check_named(outputs(one("a", 1), one("b", 2)), actual).match;
  };
  EXPECT_EQ(match(outputs(one("b", 2), one("a", 1))), true);
  EXPECT_EQ(match(outputs(one("x", 1), one("y", 2))), true);
  EXPECT_EQ(match(outputs(one("x", 2), one("y", 1))), false);
  EXPECT_EQ(match(outputs(one("x", 2), one("a", 1))), true);
  EXPECT_EQ(match(outputs(one("added", 7), one("x", 1), one("y", 2))), true);
  EXPECT_EQ(match(outputs(one("added", 7), one("x", 1), one("y", 3))), false);
  EXPECT_EQ(match(outputs(one("a", 1))), false);
  EXPECT_EQ(match(outputs(output("a", Floats{1, 1}), one("b", 2))), false);
  EXPECT_EQ(match(outputs(output("z", Floats{1, 2}))), std::nullopt);
}

// `make` gives the values of one data set.
template <class Make>
std::vector<Floats> sets_of(unsigned count, Make make) {
  std::vector<Floats> sets;
  sets.reserve(count);
  for (unsigned set = 0; set < count; ++set) sets.push_back(make(set));
  return sets;
}

Floats scaled(Floats values, float factor, float offset = 0) {
  for (float& value : values) value = (value * factor) + offset;
  return values;
}

std::string problem_of(const CheckedOutputs& result) {
  return result.check.outputs.at(0).problem.value_or("");
}

TEST(Judge, AnOffsetHidesNoLossOfVariation) {
  const auto with = [](float factor, unsigned sets) {
    return sets_of(sets, [&](unsigned set) { return scaled(gaussian(1, set), factor, 288); });
  };
  EXPECT_EQ(check_sets(with(8, 50), with(7.9F, 50), kQuantised).match, true);
  EXPECT_THAT(problem_of(check_sets(with(8, 50), with(-8, 50), kQuantised)), HasSubstr("spread"));
  EXPECT_EQ(check_sets(with(0.3F, 50), with(-0.3F, 50), kHalf).match, false);
  EXPECT_EQ(check_sets(with(8, 3), with(0, 3), kQuantised).match, std::nullopt);
  EXPECT_EQ(check({288, 290, 287}, {288, 288, 288}, kQuantised).match, std::nullopt);
  EXPECT_EQ(check_sets(with(8, 50), with(0, 50), kQuantised, {.relative = 0.2}).match, true);
}

TEST(Judge, AnEmbeddingMustFollowItsInput) {
  const auto embeddings = [](float deviation, unsigned seed) {
    return sets_of(30, [&](unsigned set) { return noisy(gaussian(96), deviation, seed + set); });
  };
  const auto wanted = embeddings(0.05F, 1);
  const auto match = [&](const std::vector<Floats>& got) {
    return check_sets(wanted, got, kQuantised, {}, {1, 96}, "embedding").match;
  };
  EXPECT_EQ(match(sets_of(30, [](unsigned) { return gaussian(96); })), false);
  EXPECT_EQ(match(embeddings(0.05F, 100)), false);
  EXPECT_EQ(match(sets_of(30, [&](unsigned set) { return noisy(wanted[set], 1e-4F, set + 200); })),
            true);
}

TEST(Judge, AShiftCountsByTheSpreadOfItsChannels) {
  Floats wanted = gaussian(1800);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    wanted[i] = i % 6 < 4 ? 320 + (100 * wanted[i]) : 0.5F + (0.1F * wanted[i]);
  }
  const auto match = [&](float shift) {
    Floats got = wanted;
    for (std::size_t i = 0; i < got.size(); ++i) got[i] += i % 6 < 4 ? shift : 0;
    return check(wanted, got, kQuantised, {}, {1, 300, 6}).match;
  };
  EXPECT_EQ(match(3), true);
  EXPECT_EQ(match(55), false);
}

TEST(Judge, MapsHaveTheirClassesOnAxisOne) {
  const Floats wanted = scaled(gaussian(5376), 1, -10);
  const auto result = [&](float deviation, const std::string& name) {
    return check_sets({wanted}, {noisy(wanted, deviation, 1)}, kQuantised, {}, {1, 21, 16, 16},
                      name);
  };
  EXPECT_GT(result(0.02F, "logits").answers.agreement, 0.9);
  EXPECT_EQ(result(0.3F, "logits").answers.answers, 256);
  EXPECT_NE(result(0.7F, "y").match, true);
}

TEST(Judge, ARandomOutputKeepsItsTypeAndStaysFinite) {
  const auto reference = outputs(output("y", Floats{1, 2}));
  Reference known;
  known.add(reference);
  known.add_repeat(reference, outputs(output("y", Floats{5, 3})), {});
  const auto match = [&](NamedTensor actual) {
    Judge judge(known, {.gives_verdict = true});
    judge.add({0, reference, outputs(std::move(actual))});
    return judge.verdict().match;
  };
  EXPECT_EQ(match(output("y", Floats{7, 8, 9})), std::nullopt);
  EXPECT_EQ(match(output("y", Floats{7, NAN})), false);
  EXPECT_EQ(match(output<std::int64_t>("y", {1, 2})), false);
}

TEST(Judge, ALoneProbabilityStandsForTwoClasses) {
  const auto result = [](float deviation) {
    const auto wanted =
        sets_of(300, [](unsigned set) { return scaled(gaussian(1, set), 0.05F, 0.5F); });
    const auto got =
        sets_of(300, [&](unsigned set) { return noisy(wanted[set], deviation, set + 300); });
    return check_sets(wanted, got, kQuantised, {}, {1, 1}, "probability");
  };
  EXPECT_EQ(result(0.002F).match, true);
  EXPECT_EQ(result(0.04F).match, false);
}

TEST(Judge, ARareClassMustKeepItsRows) {
  const auto result = [](float before, float after) {
    const auto with = [](float rare) {
      return sets_of(500, [&](unsigned set) {
        const float share = set < 30 ? rare : 0.05F;
        return Floats{1 - share, share};
      });
    };
    return check_sets(with(before), with(after), kQuantised, {}, {1, 2});
  };
  EXPECT_EQ(result(0.65F, 0.45F).match, false);
  EXPECT_EQ(result(0.65F, 0.45F).answers.lost_classes.at(0).name, "1");
  EXPECT_EQ(result(0.65F, 0.6F).match, true);
}

TEST(Judge, AForecastNearZeroTakesTheScaleOfAllSetsAndHasNoTopOne) {
  const auto wanted = sets_of(41, [](unsigned set) {
    return noisy(Floats(12, (static_cast<float>(set) - 20) / 10), 0.005F, set);
  });
  auto got = sets_of(41, [&](unsigned set) { return noisy(wanted[set], 0.006F, set + 50); });
  const CheckedOutputs result = check_sets(wanted, got, kQuantised, {}, {1, 12});
  EXPECT_EQ(result.match, true);
  EXPECT_EQ(result.check.outputs.at(0).top_1_agreement, std::nullopt);
  got[20] = Floats(12, 0.9F);
  EXPECT_EQ(check_sets(wanted, got, kQuantised, {}, {1, 12}).match, false);
}

TEST(Judge, MapsMatchTheirTensorInOneOrderOfColumns) {
  const auto maps = [](const Floats& row) {
    return with_maps_as_tensors(
        outputs(output<std::int64_t>("p/0/keys", {1, 2, 3}), output("p/0/values", row)));
  };
  const auto match = [&](const Floats& second) {
    const auto references = std::array{maps({0.7F, 0.2F, 0.1F}), maps({0.1F, 0.3F, 0.6F})};
    const auto tensors = as_outputs({{0.1F, 0.7F, 0.2F}, second}, {1, 3});
    return judged(references, tensors, {}).match;
  };
  EXPECT_EQ(match({0.6F, 0.1F, 0.3F}), true);
  EXPECT_EQ(match({0.1F, 0.3F, 0.6F}), false);
}

}  // namespace
}  // namespace ort_runner::test
