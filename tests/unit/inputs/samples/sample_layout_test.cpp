#include "inputs/samples/given_arrays.hpp"

#include "unit/inputs/samples/sample_data.hpp"

namespace ort_runner::test::given {
namespace {

SampleInput held(Shape shape, std::vector<Axis> axes, const std::string& name = "x") {
  return SampleInput({{name, kFloat32, std::move(shape), name},
                      tensor_input(name, kFloat32, std::move(axes)).type});
}

// "5 of [1, 3], shared [3]", or the error.
std::string layout_text(std::vector<SampleInput> inputs, bool is_one_of_many = false) {
  try {
    const std::size_t count = cut_into_samples(inputs, is_one_of_many);
    Words parts;
    for (const SampleInput& input : inputs)
      parts.push_back((input.is_shared ? "shared " : "") + shape_text(input.first.recipe.shape));
    return fmt::format("{} of {}", count, list_text(parts));
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(SampleLayout, TheBatchAxisMayBeThereOrNot) {
  const std::vector<Axis> batch{named("batch"), {3}};
  EXPECT_EQ(layout_text({held({5, 3}, batch)}), "5 of [1, 3]");
  EXPECT_EQ(layout_text({held({5, 1, 3}, batch)}), "5 of [1, 3]");
  EXPECT_EQ(layout_text({held({3}, batch)}), "1 of [1, 3]");
  EXPECT_EQ(layout_text({held({5, 3}, {{3}})}), "5 of [3]");
}

TEST(SampleLayout, AFixedBatchIsCutUnlessTheFileHoldsExactlyOne) {
  EXPECT_EQ(layout_text({held({5, 3}, {{4}, {3}})}), "5 of [1, 3]");
  EXPECT_EQ(layout_text({held({4, 3}, {{4}, {3}})}), "1 of [4, 3]");
}

TEST(SampleLayout, AnAxisOfTimeIsNoBatch) {
  EXPECT_EQ(layout_text({held({5, 3}, {named("num_frames"), {3}})}), "1 of [5, 3]");
  EXPECT_EQ(layout_text({held({5}, {named("samples")})}), "1 of [5]");
  EXPECT_EQ(layout_text({held({5, 3}, {named("samples"), {3}})}), "5 of [1, 3]");
}

TEST(SampleLayout, AnArrayThatJustFitsGoesToEverySample) {
  EXPECT_EQ(layout_text({held({3}, {{3}}), held({5, 3}, {named("n"), {3}}), held({}, {})}),
            "5 of shared [3], [1, 3], shared []");
}

TEST(SampleLayout, UnequalFirstAxesAreOneSampleOnlyAmongSeveralFiles) {
  const std::vector arrays{held({5, 3}, {named("n"), {3}}), held({7, 2}, {named("e"), {2}}, "y")};
  EXPECT_EQ(layout_text(arrays, true), "1 of [5, 3], [7, 2]");
  EXPECT_THAT(layout_text(arrays), HasSubstr("'x' has 5 samples, but 'y' has 7"));
}

TEST(SampleLayout, OtherShapesAreRefused) {
  EXPECT_THAT(layout_text({held({3, 5}, {named("n"), {3}})}),
              HasSubstr("[n, 3] in the model, but 'x' is [3, 5]"));
  EXPECT_THAT(layout_text({held({0, 3}, {named("n"), {3}})}), HasSubstr("holds no samples"));
}

}  // namespace
}  // namespace ort_runner::test::given
