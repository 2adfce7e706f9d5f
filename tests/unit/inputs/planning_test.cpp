#include "formats/elements.hpp"
#include "formats/npz.hpp"
#include "formats/npz_writer.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "fuzz/exercise.hpp"
#include "inputs/data/generate.hpp"
#include "inputs/plan/planner.hpp"
#include "inputs/sizes/expression.hpp"
#include "model/tiny_model.hpp"
#include "unit/support/graph_builder.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

using enum ElementType;
using protobuf::bytes_field;
using protobuf::integer_field;

TEST(Elements, EveryFiniteCodeOfASmallTypeSurvivesARoundTrip) {
  for (int number = 1; number <= static_cast<int>(kInt2); ++number) {
    const auto type = static_cast<ElementType>(number);
    if (element_bits(type) == 0 || element_bits(type) > 16 || type == kBool) continue;
    for (std::uint64_t bits = 0; bits < (1U << element_bits(type)); ++bits) {
      const double value = decode(type, bits);
      const std::uint64_t again = encode(type, value) & ((1U << element_bits(type)) - 1);
      if (std::isfinite(value) && value != 0) {
        ASSERT_EQ(again, bits) << type_name(type);
      }
    }
  }
}

TEST(Elements, RangesAreThoseOfTheSpecification) {
  EXPECT_EQ(greatest_value(kFloat16), 65504);
  EXPECT_EQ(greatest_value(kFloat8E4M3Fn), 448);
  EXPECT_EQ(greatest_value(kFloat8E4M3Fnuz), 240);
  EXPECT_EQ(greatest_value(kFloat8E5M2), 57344);
  EXPECT_EQ(greatest_value(kFloat4E2M1), 6);
  EXPECT_EQ(least_value(kInt4), -8);
}

TEST(Patterns, EachPositionDrawsFromItsOwnDomain) {
  const ValuePattern pattern{{{.low = 5, .high = 7, .period = 3}, {.integers = {-9}}}, 3};
  const Tensor tensor = generate({.type = kInt32, .shape = {2, 3}, .values = pattern});
  EXPECT_THAT(elements<std::int32_t>(tensor), ElementsAre(5, 6, 7, -9, -9, -9));
}

TEST(Expressions, FollowTheUsualPrecedence) {
  const auto value = [](std::string_view text) {
    return evaluate(text, [](std::string_view) { return 7.0; });
  };
  EXPECT_EQ(value("past + 2*(n - 1)"), 19);
  EXPECT_EQ(value("Max(1, n//2) + ceiling(n/2) % 3"), 4);
  for (const char* plain : {"batch", "batch size", "n +", "(n", "f(n)"})
    EXPECT_EQ(value(plain), std::nullopt);
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < 2000; ++i) {
    accepted += value(mutate("floor((a + 1)/2) - min(b, 3)", random)) ? 1 : 0;
  }
  EXPECT_GT(accepted, 0);
}

TEST(TensorProto, PackedAndRawDataAgreeAndDamageIsRefused) {
  const std::string header =
      integer_field(onnx::tensor::kDims, 2) + integer_field(onnx::tensor::kDataType, 5);
  const std::string listed = header + integer_field(onnx::tensor::kInt32Data, -2) +
                             integer_field(onnx::tensor::kInt32Data, 3);
  const std::string raw =
      header + bytes_field(onnx::tensor::kRawData, bytes_of<std::int32_t>(0x3FFFE));
  std::mt19937 random(2);
  for (const std::string& message : {listed, raw}) {
    EXPECT_THAT(elements<std::int16_t>(parse_tensor(message)), ElementsAre(-2, 3));
    int refused = 0;
    for (int i = 0; i < 2000; ++i) {
      refused += accepts(parse_tensor, mutate(message, random)) ? 0 : 1;
    }
    EXPECT_GT(refused, 1000);
  }
  EXPECT_FALSE(accepts(parse_tensor, header));
}

TEST(NpzWriter, WhatItWritesReadsBack) {
  const TemporaryFolder folder;
  std::vector<NamedTensor> tensors;
  for (const ElementType type : {kFloat32, kString, kInt4, kFloat8E5M2, kBool}) {
    tensors.push_back(
        generate_input({.name = type_name(type), .type = type, .shape = {3, 5}, .int_max = 1}));
  }
  write_npz((folder.path() / "a.npz").string(), tensors);
  const NpzArchive archive((folder.path() / "a.npz").string());
  for (const NamedTensor& written : tensors) {
    const Tensor read = archive.load(written.name, written.tensor.type());
    EXPECT_EQ(read.shape(), written.tensor.shape());
    EXPECT_TRUE(std::ranges::equal(read.bytes(), written.tensor.bytes())) << written.name;
    EXPECT_TRUE(std::ranges::equal(read.strings(), written.tensor.strings()));
  }
}

TEST(GraphParser, DamagedModelsArePlannedOrRefused) {
  const std::string model = make_tiny_model().bytes;
  EXPECT_EQ(plan_model(model).inputs.at(0).reason, "random in [0, 1)");
  std::mt19937 random(3);
  int planned = 0;
  for (int i = 0; i < 2000; ++i) planned += accepts(plan_model, mutate(model, random)) ? 1 : 0;
  EXPECT_GT(planned, 0);
}

TEST(Planner, FollowsAChainTooLongForRecursion) {
  GraphBuilder g;
  std::string index = g.input("i", kInt64, "99");
  for (int i = 0; i < 30'000; ++i) index = g.node("Identity", {index});
  g.node("Gather", {g.weight({5}), index});
  const InputPlan plan = plan_model(g.bytes());
  EXPECT_EQ(plan.inputs[0].reason, "0..4: indexes a table of 5 rows");
}

}  // namespace
}  // namespace ort_runner::test
