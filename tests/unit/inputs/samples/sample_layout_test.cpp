#include "inputs/samples/sample_layout.hpp"

#include "unit/inputs/samples/sample_data.hpp"

namespace ort_runner::test::given {
namespace {

HeldArray held(Shape shape, std::vector<Axis> axes, const std::string& name = "x") {
  return {name, std::move(shape), tensor_input(name, kFloat32, std::move(axes))};
}

// "5 of: row [1, 3], whole [3]", or the error.
std::string layout_text(const std::vector<HeldArray>& arrays, bool is_one_of_many = false) {
  try {
    const SampleLayout layout = layout_of(arrays, is_one_of_many);
    Words parts;
    for (const auto& [shape, is_row] : layout.parts)
      parts.push_back((is_row ? "row " : "whole ") + shape_text(shape));
    return fmt::format("{} of: {}", layout.count, list_text(parts));
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(SampleLayout, TheBatchAxisMayBeThereOrNot) {
  const std::vector<Axis> batch{named("batch"), {3}};
  EXPECT_EQ(layout_text({held({5, 3}, batch)}), "5 of: row [1, 3]");
  EXPECT_EQ(layout_text({held({5, 1, 3}, batch)}), "5 of: row [1, 3]");
  EXPECT_EQ(layout_text({held({3}, batch)}), "1 of: whole [1, 3]");
  EXPECT_EQ(layout_text({held({5, 3}, {{3}})}), "5 of: row [3]");
}

TEST(SampleLayout, AFixedBatchIsCutUnlessTheFileHoldsExactlyOne) {
  EXPECT_EQ(layout_text({held({5, 3}, {{4}, {3}})}), "5 of: row [1, 3]");
  EXPECT_EQ(layout_text({held({4, 3}, {{4}, {3}})}), "1 of: whole [4, 3]");
}

TEST(SampleLayout, AnAxisOfTimeIsNoBatch) {
  EXPECT_EQ(layout_text({held({5, 3}, {named("num_frames"), {3}})}), "1 of: whole [5, 3]");
  EXPECT_EQ(layout_text({held({5}, {named("samples")})}), "1 of: whole [5]");
  EXPECT_EQ(layout_text({held({5, 3}, {named("samples"), {3}})}), "5 of: row [1, 3]");
}

TEST(SampleLayout, AnArrayThatJustFitsGoesToEverySample) {
  EXPECT_EQ(layout_text({held({3}, {{3}}), held({5, 3}, {named("n"), {3}}), held({}, {})}),
            "5 of: whole [3], row [1, 3], whole []");
}

TEST(SampleLayout, UnequalFirstAxesAreOneSampleOnlyAmongSeveralFiles) {
  const std::vector arrays{held({5, 3}, {named("n"), {3}}), held({7, 2}, {named("e"), {2}}, "y")};
  EXPECT_EQ(layout_text(arrays, true), "1 of: whole [5, 3], whole [7, 2]");
  EXPECT_THAT(layout_text(arrays), HasSubstr("x has 5 samples, but y has 7"));
}

TEST(SampleLayout, OtherShapesAreRefused) {
  EXPECT_THAT(layout_text({held({3, 5}, {named("n"), {3}})}),
              HasSubstr("[n, 3] in the model, but x is [3, 5]"));
  EXPECT_THAT(layout_text({held({0, 3}, {named("n"), {3}})}), HasSubstr("holds no samples"));
}

}  // namespace
}  // namespace ort_runner::test::given
