#include "analysis/tasks/classes.hpp"
#include "analysis/tasks/kept_answers.hpp"
#include "analysis/tasks/vectors.hpp"
#include "unit/analysis/tasks/task_scene.hpp"

namespace ort_runner::test {
namespace {

constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

// Logits of two classes for 40 by 40 pixels, of which the first are the object.
Tensor with_object(std::size_t pixels, double lead = 4) {
  std::vector<double> values(3200);
  for (std::size_t i = 0; i < 1600; ++i) values[1600 + i] = i < pixels ? lead : -4;
  return filled({1, 2, 40, 40}, values);
}

TEST(Classes, NanAgreesWithNoClass) {
  const auto task = task_for({}, "logits", filled({1, 3}, {9, 1, 2}));
  const Answer first = answer_to(*task, filled({1, 3}, {9, 1, 2}));
  const auto tally = task->tally();
  EXPECT_EQ(tally->add(first, answer_to(*task, filled({1, 3}, {9, 1, kNoNumber})), nullptr), 0);
  EXPECT_EQ(tally->add(first, answer_to(*task, filled({1, 3}, {3, 1, 2})), nullptr), 1);
  EXPECT_EQ(tally->agreement().agreement, 0.5);
}

TEST(Classes, SeveralLabelsAgreeAsASetAndEmptyOnesShowNothing) {
  const auto task = task_for({.is_multi_label = true}, "logits", filled({1, 3}, {1, -1, 2}));
  const auto answer = [&](const std::vector<double>& logits) {
    return answer_to(*task, filled({1, 3}, logits));
  };
  const auto tally = task->tally();
  const Answer label = task->label(whole({3}, {1, 0, 1}), answer({1, -1, 2}), 0);
  tally->add(answer({1, -1, 2}), answer({3, -2, 1}), &label);
  tally->add(answer({1, -1, 2}), answer({1, 1, 2}), &label);
  tally->add(answer({-1}), answer({-2}), &label);
  EXPECT_EQ(tally->agreement().answers, 2U);
  EXPECT_EQ(tally->agreement().agreement, 0.5);
  EXPECT_DOUBLE_EQ(tally->score(false).value().value, 1.0 / 3);
  EXPECT_EQ(answer({1, -1, 2}).text, "0, 2");
}

TEST(Segments, PaddingDoesNotCount) {
  const Tensor logits = filled({1, 4, 2}, {1, 0, 0, 1});
  const auto task = task_for({.input_shapes = {{1, 4}}}, "logits", filled({1, 4, 2}, {1, 0}));
  const Tensor mask = whole({1, 4}, {1, 1, 0, 0});
  const auto tally = task->tally();
  tally->add(answer_to(*task, logits, &mask), answer_to(*task, filled({1, 4, 2}, {1, 0}), &mask),
             nullptr);
  EXPECT_EQ(tally->agreement().answers, 2U);
  EXPECT_EQ(tally->agreement().agreement, 0.5);
  EXPECT_EQ(tally->agreement().answers_are, "tokens");
}

TEST(Segments, AnObjectInOneSampleIsLostButANearTieIsNot) {
  const auto task = task_for({.class_names = {"road", "child"}}, "logits", with_object(20));
  const Answer empty = answer_to(*task, with_object(0));
  const auto lost_with = [&](double lead) {
    const auto tally = task->tally();
    for (int sample = 0; sample < 50; ++sample) tally->add(empty, empty, nullptr);
    tally->add(answer_to(*task, with_object(20, lead)), empty, nullptr);
    EXPECT_EQ(tally->agreement().agreement, 0);
    EXPECT_EQ(tally->agreement().answers_are, "foreground pixels");
    return tally->agreement().lost_classes;
  };
  EXPECT_EQ(lost_with(4).at(0).name, "child");
  EXPECT_THAT(lost_with(0.05), IsEmpty());
  // Its 1% of the pixels weigh far more in the search for a layer to blame.
  EXPECT_GT(distance_between(*task, with_object(20), with_object(0)), 0.09);
}

TEST(Segments, MeanIouLeavesOutVoidAndTakesALargerMask) {
  const Tensor reference = whole({1, 2, 2}, {0, 0, 1, 1});
  const auto task = task_for({}, "classes", whole({1, 2, 2}, {0, 0, 1, 1}));
  const Answer wanted = answer_to(*task, reference);
  const Answer label =
      task->label(whole({4, 4}, {0, 0, 0, 0, 0, 0, 0, 255, 1, 1, 1, 1, 1, 1, 1, -100}), wanted, 0);
  const auto tally = task->tally();
  tally->add(wanted, answer_to(*task, whole({1, 2, 2}, {0, 0, 1, 2})), &label);
  const TaskScore score = tally->score(false).value();
  EXPECT_EQ(score.labels, 14U);
  EXPECT_DOUBLE_EQ(score.value, (1 + (4.0 / 7) + 0) / 3);
  EXPECT_DOUBLE_EQ(score.drop.value(), 1 - score.value);
  EXPECT_LT(score.drop_low, 0);
}

TEST(KeptAnswers, ChunksThatChangeTogetherCountForLess) {
  const auto effective = [](bool is_stream) {
    KeptAnswers kept(is_stream);
    for (int chunk = 0; chunk < 4000; ++chunk) kept.add(1, chunk < 200 ? 0 : 1);
    return kept.result(TaskKind::kClasses, "classes").effective_answers.value();
  };
  EXPECT_EQ(effective(false), 4000);
  EXPECT_LT(effective(true), 100);
}

TEST(KeptAnswers, OneChangedSampleLosesNoClass) {
  KeptAnswers kept;
  for (const std::int64_t number : {1, 2, 2, 2, 2}) {
    kept.add(1, 0);
    kept.add_class(number, 1, 0);
  }
  const auto lost = kept.result(TaskKind::kClasses, "classes").lost_classes;
  ASSERT_EQ(lost.size(), 1U);
  EXPECT_EQ(lost[0].name, "2");
}

TEST(Embedding, TokensArePooledWithoutPadding) {
  const Tensor tokens = filled({1, 3, 8}, {1, 1, 1, 1, 1, 1, 1, 1, 3, 3, 3, 3, 3, 3, 3, 3});
  const Tensor mask = whole({1, 3}, {1, 1, 0});
  for (const auto& [pooling, value] : {std::pair("mean", 2), {"first", 1}, {"last", 3}}) {
    const auto task = task_for({.input_shapes = {{1, 3}}, .pooling = pooling}, "last_hidden_state",
                               filled({1, 3, 8}, {1}));
    EXPECT_THAT(answer_to(*task, tokens, &mask).values,
                AllOf(testing::SizeIs(8), testing::Each(value)));
  }
}

TEST(Embedding, EverySampleIsJudgedBeyondThoseThatAreHeld) {
  const auto on_circle = [](double angle) {
    return Answer{.shape = {1, 2}, .values = {std::cos(angle), std::sin(angle)}};
  };
  const auto agreement = [&](int samples, const auto& own_angle) {
    const auto tally = embedding_tally();
    for (int i = 0; i < samples; ++i) tally->add(on_circle(i), on_circle(own_angle(i)), nullptr);
    return tally->agreement();
  };
  const Agreement same = agreement(2100, [](int i) { return i; });
  EXPECT_EQ(same.answers, 21000U);
  EXPECT_EQ(same.agreement, 1);
  EXPECT_LT(agreement(100, [](int) { return 0; }).agreement, 0.2);
  EXPECT_EQ(agreement(100, [](int) { return kNoNumber; }).agreement, 0);
  EXPECT_EQ(agreement(2, [](int i) { return i; }).agreement, std::nullopt);
}

TEST(Signal, KeepsOneLessItsRelativeError) {
  const auto tally = signal_tally(false);
  for (int sample = 0; sample < 5; ++sample)
    tally->add({.values = {3, 4}}, {.values = {3, 4.05}}, nullptr);
  EXPECT_NEAR(tally->agreement().agreement.value(), 0.99, 1e-9);
  EXPECT_NEAR(tally->agreement().agreement_low.value(), 0.99, 1e-9);
  EXPECT_EQ(tally->add({.values = {3, 4}}, {.values = {3, kNoNumber}}, nullptr), 0);
  EXPECT_EQ(tally->agreement().agreement, 0);
}

}  // namespace
}  // namespace ort_runner::test
