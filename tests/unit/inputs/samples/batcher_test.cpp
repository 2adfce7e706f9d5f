#include "inputs/samples/batcher.hpp"

#include "unit/inputs/samples/sample_data.hpp"

namespace ort_runner::test::given {
namespace {

using Indices = std::vector<std::size_t>;

TEST(Batcher, CopiesOfTheLastSampleFillABatch) {
  const DataFolder folder;
  const auto samples = open_samples({{folder.npz("d.npz", {{"x", {4, 2}}, {"gain", {}, {9}}})},
                                     {},
                                     {pairs("x"), tensor_input("gain", kFloat32, {})}});
  const Batcher batcher(
      *samples, {tensor_input("gain", kFloat32, {}), tensor_input("other", kFloat16, {{3}, {2}})},
      {}, "m");
  EXPECT_EQ(batcher.size(), 3);
  const DataSet batch = batcher.batch(Indices{3, 1});
  EXPECT_THAT(numbers(batch.at(0).tensor), ElementsAre(9));
  EXPECT_EQ(batch.at(1).name, "other");
  EXPECT_EQ(batch.at(1).tensor.type(), kFloat16);
  EXPECT_THAT(numbers(batch.at(1).tensor), ElementsAre(6, 7, 2, 3, 2, 3));
  const PlannedInput planned = batcher.plan().inputs.at(1);
  EXPECT_THAT(planned.recipe.shape, ElementsAre(3, 2));
  EXPECT_EQ(planned.reason, "read from d.npz, converted from float32");
}

TEST(Batcher, EachModelConvertsFromTheFilesOwnType) {
  const DataFolder folder;
  const Array fine{"x", {1, 2}, {1 + 0x1p-20, 1e5}, kFloat64};
  folder.pb("t/input_0.pb", fine);
  for (const std::string& path : {folder.npz("d.npz", {fine}), folder.at("t")}) {
    const auto samples = open_samples({{path}, {}, {pairs("x", kFloat16)}});
    EXPECT_EQ(numbers(Batcher(*samples, {pairs("x")}, {}, "m").batch(Indices{0}).at(0).tensor),
              fine.values);
    const Batcher half(*samples, {pairs("x", kFloat16)}, {}, "m");
    EXPECT_THAT(error_of([&] { half.batch(Indices{0}); }),
                HasSubstr("float64 in sample 0, and its value 100000 does not fit"));
  }
}

TEST(Batcher, SamplesOfSeveralSizesGoOneAtATime) {
  const DataFolder folder;
  const std::vector inputs{tensor_input("x", kFloat32, {named("batch"), named("length")})};
  const auto samples =
      open_samples({{folder.npy("a.npy", {"", {1, 4}}), folder.npy("b.npy", {"", {2, 2}}),
                     folder.npy("c.npy", {"", {1, 7}})},
                    {},
                    inputs});
  const Batcher batcher(*samples, inputs, {}, "m");
  std::vector<Shape> stand_ins;
  for (const auto& set : batcher.stand_ins(true)) stand_ins.push_back(set.at(0).shape);
  EXPECT_THAT(stand_ins, ElementsAre(Shape{1, 4}, Shape{1, 2}, Shape{1, 7}));
  EXPECT_EQ(batcher.stand_ins(false).size(), 1);
  EXPECT_EQ(batcher.plan().axis_sizes, (AxisSizes{{"batch", 1}}));
  EXPECT_THAT(error_of([&] { Batcher(*samples, inputs, {.dims = {{"batch", 2}}}, "m"); }),
              HasSubstr("from [1, 2] to [1, 7], so 'm' cannot take 2 at a time"));
}

TEST(Batcher, AModelThatTakesOtherDataIsRefused) {
  const DataFolder folder;
  const auto samples = open_samples({{folder.npy("d.npy", {"", {4, 2}})}, {}, {pairs("x")}});
  const auto misfit = [&](const std::vector<ValueInfo>& inputs) {
    return error_of([&] { Batcher(*samples, inputs, {}, "m"); });
  };
  EXPECT_THAT(misfit({pairs("x"), pairs("y")}), HasSubstr("'m' takes x, y, but"));
  EXPECT_THAT(misfit({pairs("x", kUint8)}), HasSubstr("is uint8, but the samples have float32"));
  EXPECT_THAT(misfit({tensor_input("x", kFloat32, {{1}, {3}})}),
              HasSubstr("[1, 3] in the model, but [1, 2] in the samples for 'm'"));
}

TEST(SplitOutputs, TheAxisThatIsCalledBatchIsCut) {
  DataSet outputs;
  for (const Array& array : {Array{"first", {2, 2}}, {"second", {2, 2}}, {"loss", {1}, {5}}})
    outputs.push_back({array.name, array.tensor()});
  std::set<std::string> unsplit;
  const auto samples = split_outputs(
      std::move(outputs), 2, 2, {tensor_input("second", kFloat32, {{2}, named("Batch")})}, unsplit);
  ASSERT_EQ(samples.size(), 2);
  EXPECT_THAT(numbers(samples[1].at(0).tensor), ElementsAre(2, 3));
  EXPECT_THAT(numbers(samples[1].at(1).tensor), ElementsAre(1, 3));
  EXPECT_THAT(samples[1].at(1).tensor.shape(), ElementsAre(2, 1));
  EXPECT_THAT(numbers(samples[1].at(2).tensor), ElementsAre(5));
  EXPECT_THAT(unsplit, ElementsAre("loss"));
}

}  // namespace
}  // namespace ort_runner::test::given
