#include "rules/axis_uses.hpp"

#include <gtest/gtest.h>

#include "unit/rules/inferred.hpp"

namespace ort_runner::test {
namespace {

using enum ElementType;

// The first open axis leads its input.
AxisUsages usages_in(const GraphBuilder& g) {
  const Inferred inferred(g);
  return find_axis_uses(inferred.graph(), inferred.inference(), 1);
}

TEST(AxisUses, AWindowCountsTheOpenAxesThatItSlidesAlong) {
  const auto of_last = [](const char* axes, const char* filter, std::int64_t stride = 1) {
    const auto usages =
        usages_in(one_node("Conv", {axes, filter}, {{"strides", Shape(3, stride)}}));
    EXPECT_EQ(usages[0].use, AxisUse::kNone);
    return usages[1].use;
  };
  EXPECT_EQ(of_last("b=1, 3, t=64", "4, 3, 3"), AxisUse::kWindow);
  EXPECT_EQ(of_last("b=1, 3, 80, t=64", "4, 3, 3, 3"), AxisUse::kWindow);
  EXPECT_EQ(of_last("b=1, 3, h=64, w=64", "4, 3, 3, 3"), AxisUse::kPlane);
  EXPECT_EQ(of_last("b=1, 3, h=64, w=64", "4, 3, 16, 16", 16), AxisUse::kPatches);
  EXPECT_EQ(of_last("b=1, 3, d=8, h=8, w=8", "4, 3, 3, 3, 3"), AxisUse::kVolume);
}

TEST(AxisUses, ARecurrentLayerTellsTheBatchOfALookup) {
  GraphBuilder g;
  const auto vectors = g.node("Gather", {g.weight({50, 4}), g.input("ids", kInt64, "t=9, b=2")});
  EXPECT_EQ(usages_in(g)[1].use, AxisUse::kLookup);
  g.node("LSTM", {vectors, g.weight({1, 32, 4}), g.weight({1, 32, 8})});
  EXPECT_EQ(usages_in(g)[0].use, AxisUse::kSteps);
  EXPECT_EQ(usages_in(g)[1].use, AxisUse::kBatch);
}

TEST(AxisUses, ACacheIsWhatNewKeysAreAppendedTo) {
  const auto joined = [](int axis) {
    return usages_in(one_node("Concat", {"b=1, 2, p=5, 8", "1, 2, s=5, 8"}, {{"axis", axis}}));
  };
  EXPECT_EQ(joined(2)[1].use, AxisUse::kCache);
  EXPECT_EQ(joined(2)[2].use, AxisUse::kNone);
  EXPECT_EQ(joined(1)[1].use, AxisUse::kNone);
  EXPECT_EQ(joined(-9)[1].use, AxisUse::kNone);
  const auto fused =
      usages_in(one_node("ms.GroupQueryAttention", {"b=1, s=3, 64", "-", "-", "1, 2, p=9, 8"}));
  EXPECT_EQ(fused[1].use, AxisUse::kSteps);
  EXPECT_EQ(fused[2].use, AxisUse::kCache);
}

TEST(AxisUses, PoolingAndMixingAreNoted) {
  const auto pooled = usages_in(one_node("GlobalAveragePool", {"b=2, 3, t=64"}));
  EXPECT_FALSE(pooled[0].ends_pooled);
  EXPECT_TRUE(pooled[1].ends_pooled);
  const auto mixed = usages_in(one_node("Softmax", {"b=2, t=64"}));
  EXPECT_FALSE(mixed[0].is_mixed);
  EXPECT_TRUE(mixed[1].is_mixed);
}

}  // namespace
}  // namespace ort_runner::test
