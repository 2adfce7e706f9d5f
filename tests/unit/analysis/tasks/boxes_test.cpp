#include "analysis/tasks/box_precision.hpp"
#include "analysis/tasks/task.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test::detectors {
namespace {

using Rows = std::vector<std::vector<float>>;

NamedTensor output(std::string name, const Rows& rows, std::size_t width = 0,
                   bool is_transposed = false) {
  width = rows.empty() ? width : rows[0].size();
  const auto [high, wide] = std::pair(std::ssize(rows), static_cast<std::int64_t>(width));
  Tensor tensor(ElementType::kFloat32, is_transposed ? Shape{1, wide, high} : Shape{1, high, wide});
  for (std::size_t i = 0; i < tensor.count(); ++i) {
    const float value =
        is_transposed ? rows[i % rows.size()][i / rows.size()] : rows[i / width][i % width];
    std::memcpy(tensor.bytes().data() + (i * sizeof value), &value, sizeof value);
  }
  return {std::move(name), std::move(tensor)};
}

struct Detector {
  TaskFacts facts{.input_shapes = {{1, 3, 100, 100}}};
  std::shared_ptr<const Task> task;

  // The first call finds the task.
  template <class... Outputs>
  Answer answer(Outputs... given) {
    const std::array named{std::move(given)...};
    if (!task) task = find_task({facts, named});
    std::vector<const Tensor*> tensors;
    tensors.reserve(named.size());
    for (const NamedTensor& one : named) tensors.push_back(&one.tensor);
    return task ? task->answer(tensors) : Answer();
  }
};

std::string shown(const Answer& answer) {
  std::string text;
  for (const Box& box : answer.boxes) {
    text += fmt::format("{} {:.2f} {:.3g} {:.3g} {:.3g} {:.3g};", box.label, box.score, box.left,
                        box.top, box.right, box.bottom);
  }
  return text;
}

// Those anchors, among many that see nothing.
Rows anchors(Rows rows, const std::vector<float>& background) {
  rows.resize(40, background);
  return rows;
}

TEST(Boxes, ReadsAHeadWithoutObjectnessInEitherOrder) {
  const Rows rows = anchors(
      {{30, 40, 20, 10, 0, 0.9, 0.3}, {31, 40, 20, 10, 0, 0.8, 0}, {31, 40, 20, 10, 0, 0, 0.7}},
      {70, 70, 9, 9, 0.001, 0.002, 0.001});
  for (const bool is_transposed : {false, true}) {
    EXPECT_EQ(shown(Detector().answer(output("y", rows, 0, is_transposed))),
              "1 0.90 20 35 40 45;2 0.70 21 35 41 45;");
  }
}

TEST(Boxes, ReadsAHeadWithObjectnessInEitherOrder) {
  const Rows rows = anchors({{30, 40, 20, 10, 0.5, 0.1, 0.9}}, {70, 70, 9, 9, 0.001, 0.6, 0.3});
  for (const bool is_transposed : {false, true})
    EXPECT_EQ(shown(Detector().answer(output("y", rows, 0, is_transposed))), "1 0.45 20 35 40 45;");
}

TEST(Boxes, TheMetadataTellsScoresFromKeypoints) {
  Detector pose;
  pose.facts.metadata["task"] = "pose";
  pose.facts.class_names = {"person"};
  const Rows rows = anchors({{30, 40, 20, 10, 0.9, 33, 41, 1}}, {70, 70, 9, 9, 0.001, 70, 70, 1});
  EXPECT_EQ(shown(pose.answer(output("y", rows, 0, true))), "0 0.90 20 35 40 45;");
  EXPECT_THAT(pose.task->reason, HasSubstr("3 further columns are not judged"));
}

TEST(Boxes, ReadsBothKindsOfDetr) {
  const Rows boxes = anchors({{0.5, 0.5, 0.2, 0.4}}, {0.1, 0.1, 0.1, 0.1});
  EXPECT_EQ(shown(Detector().answer(output("logits", anchors({{0, 3, 0}}, {-2, -2, 5})),
                                    output("pred_boxes", boxes))),
            "1 0.91 0.4 0.3 0.6 0.7;");
  EXPECT_EQ(shown(Detector().answer(output("logits", anchors({{1, -4, 3}}, {-5, -5, -4})),
                                    output("pred_boxes", boxes))),
            "2 0.95 0.4 0.3 0.6 0.7;0 0.73 0.4 0.3 0.6 0.7;");
}

TEST(Boxes, ReadsRowsAfterNmsThoughTheFirstSampleHasNone) {
  for (const std::vector<float>& row : Rows{{10, 20, 30, 40, 0.9, 3},
                                            {3, 0.9, 10, 20, 30, 40},
                                            {0, 10, 20, 30, 40, 3, 0.9},
                                            {0, 3, 0.9, 10, 20, 30, 40}}) {
    Detector detector;
    detector.facts.has_nms = true;
    EXPECT_EQ(shown(detector.answer(output("y", {}, row.size()))), "");
    EXPECT_EQ(shown(detector.answer(output("y", {row}))), "3 0.90 10 20 30 40;");
    EXPECT_TRUE(detector.task->counts_vary);
  }
}

TEST(Boxes, OtherOutputsAreNoBoxes) {
  for (const Rows& rows :
       {anchors({}, {0.1, 0.2, 0.3, 0.1, 0.1, 0.2}), anchors({}, {3, 4, 5, 6, -7, 8, 9, 10})}) {
    Detector other;
    other.answer(output("y", rows));
    EXPECT_TRUE(!other.task || other.task->kind != TaskKind::kBoxes);
  }
}

Agreement agreement_of(const Rows& reference, const Rows& own) {
  Detector detector;
  detector.facts.has_nms = true;
  const Answer first = detector.answer(output("y", reference));
  const auto tally = detector.task->tally();
  tally->add(first, detector.answer(output("y", own)), nullptr);
  return tally->agreement();
}

TEST(Boxes, AHairAcrossTheThresholdChangesNothing) {
  const Rows above{{0, 0, 9, 9, 0.253, 0}, {20, 0, 29, 9, 0.248, 0}};
  const Agreement hair = agreement_of(above, {{0, 0, 9, 9, 0.249, 0}, {20, 0, 29, 9, 0.252, 0}});
  EXPECT_EQ(hair.agreement, 1);
  EXPECT_EQ(hair.answers_added, 0U);
  const Agreement more = agreement_of(above, {{0, 0, 9, 9, 0.2, 0}, {20, 0, 29, 9, 0.3, 0}});
  EXPECT_EQ(more.agreement, 0);
  EXPECT_EQ(more.answers_added, 1U);
}

TEST(Boxes, ABoxIsKeptOnceByItsOwnClassInItsOwnPlace) {
  const Agreement result = agreement_of(
      {{0, 0, 9, 9, 0.9, 0}, {0, 0, 9, 8, 0.8, 0}, {20, 0, 29, 9, 0.7, 1}, {40, 0, 49, 9, 0.6, 1}},
      {{0, 0, 9, 9, 0.5, 0}, {20, 0, 29, 9, 0.7, 2}, {44, 0, 53, 9, 0.6, 1}});
  EXPECT_EQ(result.agreement, 0.25);
  EXPECT_EQ(result.answers_added, 2U);
}

TEST(BoxPrecision, CrowdsExcuseDetectionsAndOverlapsSetTheSteps) {
  const std::vector<Box> truths{
      {0, 1, 0, 0, 10, 10}, {0, 1, 20, 0, 30, 10}, {0, 1, 50, 0, 99, 99, true}};
  BoxPrecision precision;
  precision.add(std::vector<Box>{{0, 0.9, 60, 0, 70, 10},
                                 {0, 0.8, 0, 0, 10, 10},
                                 {0, 0.7, 0, 40, 10, 50},
                                 {0, 0.6, 20, 0, 27.2, 10},
                                 {5, 0.5, 0, 0, 10, 10}},
                truths, 0);
  const auto means = precision.means().front();
  EXPECT_NEAR(means[4], (51 + (50 * 2.0 / 3)) / 101, 1e-12);
  EXPECT_NEAR(means[5], 51.0 / 101, 1e-12);
}

TEST(BoxPrecision, OnlyAHundredDetectionsOfAClassCount) {
  for (const std::size_t wrong : {99, 100}) {
    std::vector<Box> found(wrong, {0, 0.9, 50, 50, 60, 60});
    found.push_back({0, 0.5, 0, 0, 10, 10});
    BoxPrecision precision;
    precision.add(found, std::span(found).last(1), 0);
    EXPECT_NEAR(precision.means()[0][0], wrong < 100 ? 0.01 : 0, 1e-12);
  }
}

// Each patch is a left, top, right and bottom edge.
NamedTensor map_with(const std::vector<std::array<std::size_t, 4>>& patches) {
  Rows rows(100, std::vector<float>(100, 0.01));
  for (const auto& [left, top, right, bottom] : patches) {
    for (std::size_t y = top; y < bottom; ++y) std::fill_n(&rows[y][left], right - left, 0.99);
  }
  return output("map", rows);
}

TEST(Maps, LinesAreCountedAndAMatteIsMeasured) {
  const auto compared = [](NamedTensor reference, NamedTensor own) {
    Detector model;
    const Answer first = model.answer(std::move(reference));
    const auto tally = model.task->tally();
    tally->add(first, model.answer(std::move(own)), nullptr);
    return tally->agreement();
  };
  const Agreement lines = compared(map_with({{5, 5, 90, 11}, {5, 30, 60, 36}, {5, 60, 6, 61}}),
                                   map_with({{6, 6, 90, 11}, {50, 80, 90, 86}}));
  EXPECT_EQ(lines.answers_are, "regions");
  EXPECT_EQ(lines.agreement, 0.5);
  EXPECT_EQ(lines.answers_added, 1U);
  const Agreement matte = compared(map_with({{20, 20, 70, 70}}), map_with({{20, 20, 70, 60}}));
  EXPECT_EQ(matte.answers_are, "foreground pixels");
  EXPECT_EQ(matte.agreement, 0.8);
}

}  // namespace
}  // namespace ort_runner::test::detectors
