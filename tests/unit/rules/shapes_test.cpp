#include <gtest/gtest.h>

#include "unit/rules/inferred.hpp"

namespace ort_runner::test {
namespace {

using enum ElementType;

// The shapes of all the node's results.
std::string shape_after(std::string_view op, const std::vector<Given>& operands,
                        const std::vector<Attribute>& attributes = {}, std::size_t results = 1) {
  const Inferred inferred(one_node(op, operands, attributes, results));
  std::string shapes = inferred.shape("out0");
  for (std::size_t i = 1; i < results; ++i)
    shapes += " " + inferred.shape("out" + std::to_string(i));
  return shapes;
}

std::string conflict_in(std::string_view op, const std::vector<Given>& operands,
                        const std::vector<Attribute>& attributes = {}, std::size_t results = 1) {
  return Inferred(one_node(op, operands, attributes, results)).conflict();
}

TEST(Shapes, ElementwiseOperatorsBroadcast) {
  EXPECT_EQ(shape_after("Relu", {"2, ?, 4"}), "[2, ?, 4]");
  EXPECT_EQ(shape_after("Add", {"5, 1, 4", "3, 1"}), "[5, 3, 4]");
  EXPECT_EQ(shape_after("Where", {"1, 6", "", "2, 1"}), "[2, 6]");
  EXPECT_EQ(shape_after("Mul", {"?, 1", "7, ?"}), "[7, ?]");
  EXPECT_EQ(shape_after("ms.QLinearAdd", {"4, 1", "", "", "3"}), "[4, 3]");
  EXPECT_EQ(shape_after("DynamicQuantizeLinear", {"2, 3"}, {}, 3), "[2, 3] [] []");
  EXPECT_EQ(shape_after("Unheard", {"2, 3"}), "unknown");
}

TEST(Shapes, ReductionsDropOrKeepTheirAxes) {
  EXPECT_EQ(shape_after("ReduceSum", {"2, 3, 4", Shape{-1, 0}}), "[1, 3, 1]");
  EXPECT_EQ(shape_after("ReduceMean", {"2, 3, 4"}, {{"axes", Shape{1}}, {"keepdims", 0}}),
            "[2, 4]");
  EXPECT_EQ(shape_after("ReduceMax", {"2, 3"}, {{"keepdims", 0}}), "[]");
  EXPECT_EQ(shape_after("ReduceSum", {"2, 3"}, {{"noop_with_empty_axes", 1}}), "[2, 3]");
  EXPECT_EQ(shape_after("ArgMax", {"2, 3"}), "[1, 3]");
}

TEST(Shapes, LayoutOperatorsRearrangeSizes) {
  EXPECT_EQ(shape_after("Reshape", {"2, 3, 4", Shape{0, -1}}), "[2, 12]");
  EXPECT_EQ(shape_after("Reshape", {"2, 0", Shape{0, 5}}, {{"allowzero", 1}}), "[0, 5]");
  EXPECT_EQ(shape_after("Reshape", {"2, 3", "3"}), "[?, ?, ?]");
  EXPECT_EQ(shape_after("Flatten", {"2, 3, 4"}, {{"axis", -1}}), "[6, 4]");
  EXPECT_EQ(shape_after("Flatten", {"2, 3"}, {{"axis", 2}}), "[6, 1]");
  EXPECT_EQ(shape_after("Unsqueeze", {"2, 3", Shape{-1, 0}}), "[1, 2, 3, 1]");
  EXPECT_EQ(shape_after("Squeeze", {"1, 3, 1"}), "[3]");
  EXPECT_EQ(shape_after("Squeeze", {"1, ?"}), "unknown");
  EXPECT_EQ(shape_after("Transpose", {"2, 3, 4"}), "[4, 3, 2]");
  EXPECT_EQ(shape_after("Transpose", {"2, 3, 4"}, {{"perm", Shape{0, 2, 1}}}), "[2, 4, 3]");
  EXPECT_EQ(shape_after("Concat", {"?, 3", "2, 4"}, {{"axis", -1}}), "[2, 7]");
  EXPECT_EQ(shape_after("Expand", {"3, 1", Shape{2, 1, 4}}), "[2, 3, 4]");
  EXPECT_EQ(shape_after("Tile", {"2, 3", Shape{2, 3}}), "[4, 9]");
  EXPECT_EQ(shape_after("Pad", {"2, 3", Shape{0, 1, 0, 2}}), "[2, 6]");
  EXPECT_EQ(shape_after("Pad", {"2, 3", Shape{4, -1}, "-", Shape{0}}), "[5, 3]");
  EXPECT_EQ(shape_after("Resize", {"1, 3, 4, 5", "-", Shape{1, 1, 2, 3}}), "[1, 3, 8, 15]");
  EXPECT_EQ(shape_after("Resize", {"1, 3, 4", "-", "-", Shape{9}}, {{"axes", Shape{2}}}),
            "[1, 3, 9]");
  EXPECT_EQ(shape_after("DepthToSpace", {"1, 8, 2, 3"}, {{"blocksize", 2}}), "[1, 2, 4, 6]");
  EXPECT_EQ(shape_after("Range", {Shape{2}, Shape{11}, Shape{4}}), "[3]");
}

TEST(Shapes, SelectionsClampToTheAxis) {
  constexpr std::int64_t kEnd = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(shape_after("Slice", {"10, 4", Shape{2}, Shape{kEnd}}), "[8, 4]");
  EXPECT_EQ(shape_after("Slice", {"10, 4", Shape{-3}, Shape{99}, Shape{1}}), "[10, 3]");
  EXPECT_EQ(shape_after("Slice", {"10", Shape{-1}, Shape{-kEnd}, Shape{0}, Shape{-3}}), "[4]");
  EXPECT_EQ(shape_after("Slice", {"10", Shape{7}, Shape{2}}), "[0]");
  EXPECT_EQ(shape_after("Gather", {"5, 6, 7", "2, 3"}, {{"axis", 1}}), "[5, 2, 3, 7]");
  EXPECT_EQ(shape_after("GatherND", {"5, 6, 7", "9, 2"}), "[9, 7]");
  EXPECT_EQ(shape_after("Split", {"7, 2"}, {{"num_outputs", 3}}, 3), "[3, 2] [3, 2] [1, 2]");
  EXPECT_EQ(shape_after("Split", {"2, 7", Shape{5, 2}}, {{"axis", 1}}, 2), "[2, 5] [2, 2]");
  EXPECT_EQ(shape_after("TopK", {"2, 9", Shape{4}}, {}, 2), "[2, 4] [2, 4]");
  EXPECT_EQ(shape_after("OneHot", {"2, 3", Shape{10}, "2"}, {{"axis", 1}}), "[2, 10, 3]");
  EXPECT_EQ(shape_after("NonZero", {"2, 3, 4"}), "[3, ?]");
}

TEST(Shapes, WindowsSlideAsTheSpecificationSays) {
  const Attribute twos{"strides", Shape{2, 2}};
  const Attribute threes{"kernel_shape", Shape{3, 3}};
  EXPECT_EQ(shape_after("Conv", {"1, 3, 224, 224", "64, 3, 7, 7"}, {twos, {"pads", Shape(4, 3)}}),
            "[1, 64, 112, 112]");
  EXPECT_EQ(shape_after("Conv", {"1, 4, 20", "8, 4, 3"}, {{"dilations", Shape{4}}}), "[1, 8, 12]");
  EXPECT_EQ(shape_after("Conv", {"1, 3, 9, 8", "2, 3, 5, 5"}, {twos, {"auto_pad", "SAME_UPPER"}}),
            "[1, 2, 5, 4]");
  EXPECT_EQ(shape_after("MaxPool", {"1, 3, 8, 8"}, {twos, threes}), "[1, 3, 3, 3]");
  EXPECT_EQ(shape_after("MaxPool", {"1, 3, 8, 8"}, {twos, threes, {"ceil_mode", 1}}),
            "[1, 3, 4, 4]");
  EXPECT_EQ(shape_after("ConvTranspose", {"1, 4, 5, 6", "4, 2, 3, 3"}, {twos}), "[1, 2, 11, 13]");
  EXPECT_EQ(shape_after("GlobalAveragePool", {"2, 8, ?, ?"}), "[2, 8, 1, 1]");
  EXPECT_EQ(shape_after("STFT", {"1, 16000, 1", Shape{160}, "400"}), "[1, 98, 201, 2]");
}

TEST(Shapes, ProductsAndAttention) {
  EXPECT_EQ(shape_after("MatMul", {"5, 1, 2, 3", "7, 3, 4"}), "[5, 7, 2, 4]");
  EXPECT_EQ(shape_after("MatMul", {"3", "3, 4"}), "[4]");
  EXPECT_EQ(shape_after("Gemm", {"3, 2", "4, 3"}, {{"transA", 1}, {"transB", 1}}), "[2, 4]");
  EXPECT_EQ(shape_after("ms.MatMulNBits", {"1, 5, 32"}, {{"K", 32}, {"N", 48}}), "[1, 5, 48]");
  EXPECT_EQ(shape_after("Einsum", {"2, 3, 4", "2, 5, 4"}, {{"equation", "bqd, bkd -> bqk"}}),
            "[2, 3, 5]");
  EXPECT_EQ(shape_after("LSTM", {"9, 2, 4", "1, 32, 4", "1, 32, 8"}, {}, 3),
            "[9, 1, 2, 8] [1, 2, 8] [1, 2, 8]");
  EXPECT_EQ(shape_after("Attention", {"1, 2, 5, 8", "1, 2, 7, 8", "1, 2, 7, 6"}), "[1, 2, 5, 6]");
  EXPECT_EQ(
      shape_after("ms.GroupQueryAttention", {"1, 5, 64"}, {{"num_heads", 4}, {"kv_num_heads", 2}}),
      "[1, 5, 32]");
}

TEST(Shapes, ANodeSaysWhichOpenSizeItRejects) {
  EXPECT_EQ(conflict_in("MatMul", {"1, n=5", "8, 2"}),
            "MatMul 'MatMul1' needs a size of 8 where it gets 5");
  EXPECT_EQ(conflict_in("MatMul", {"1, n=8", "8, 2"}), "");
  EXPECT_EQ(conflict_in("Conv", {"1, 3, n=1", "4, 3, 7"}),
            "Conv 'Conv1' needs at least 7 where it gets 1");
  EXPECT_EQ(conflict_in("Reshape", {"n=10", Shape{-1, 4}}),
            "Reshape 'Reshape1' needs a multiple of 4 where it gets 10");
  EXPECT_EQ(
      conflict_in("ms.EmbedLayerNormalization", {"1, n=600", "-", "100, 8", "512, 8"}),
      "EmbedLayerNormalization 'EmbedLayerNormalization1' needs at most 512 where it gets 600");
  EXPECT_EQ(conflict_in("Add", {"n=1", "6"}), "Add 'Add1' needs a size of 6 where it gets 1");
  // No choice of sizes would mend this one.
  EXPECT_EQ(conflict_in("MatMul", {"1, 5", "8, 2"}), "");
}

TEST(Shapes, SizesFlowThroughArithmeticIntoAnotherShape) {
  GraphBuilder g;
  const auto x = g.input("x", kFloat32, "batch=2, length=7, 12");
  const auto length = g.node("Gather", {g.node("Shape", {x}), g.integers({1})});
  const auto half = g.node("Div", {length, g.integer(2)});
  const auto target = g.node("Concat", {half, g.integers({-1})}, {{"axis", 0}});
  g.output("y", g.node("Reshape", {x, target}));
  const Inferred inferred(g);
  EXPECT_EQ(inferred.elements(target), "[3, -1]");
  EXPECT_EQ(inferred.shape("y"), "[3, 56]");
  EXPECT_EQ(inferred.facts("y").size(0).variables, 0b10);
  EXPECT_FALSE(inferred.facts(target).from_values);
}

TEST(Shapes, AnIfHasTheShapeOfItsBranchOrWhatBothShare) {
  const auto result_on = [](const std::string& condition) {
    GraphBuilder g;
    const auto x = g.input("x", kFloat32, "n=2, 3");
    g.input("flag", kBool, "");
    g.node("Less", {g.node("Size", {x}), g.integer(5)});
    GraphBuilder twice("then/");
    twice.output("long", twice.node("Concat", {x, x}, {{"axis", 0}}));
    GraphBuilder once("else/");
    once.output("short", x);
    g.output("y", g.node("If", {condition}, {{"then_branch", twice}, {"else_branch", once}}));
    return Inferred(g).shape("y");
  };
  EXPECT_EQ(result_on("Less1"), "[2, 3]");
  EXPECT_EQ(result_on("flag"), "[?, 3]");
}

TEST(Shapes, AScanStacksWhatItsBodyMakes) {
  GraphBuilder body("body/");
  const auto sum =
      body.node("Add", {body.input("s", kFloat32, "4"), body.input("i", kFloat32, "4")});
  body.output("next", sum);
  body.output("item", sum);
  const Inferred inferred(
      one_node("Scan", {"4", "n=9, 4"}, {{"body", body}, {"num_scan_inputs", 1}}, 2));
  EXPECT_EQ(inferred.shape("out0"), "[4]");
  EXPECT_EQ(inferred.shape("out1"), "[9, 4]");
}

TEST(Shapes, AMalformedNodeLeavesItsResultUnknown) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 62;
  EXPECT_EQ(shape_after("MatMul", {"2, 3"}), "unknown");
  EXPECT_EQ(shape_after("Concat", {}), "unknown");
  EXPECT_EQ(shape_after("Concat", {"2", "2"}, {{"axis", -2}}), "unknown");
  EXPECT_EQ(shape_after("Gather", {"2, 3", "1"}, {{"axis", kHuge}}), "unknown");
  EXPECT_EQ(shape_after("Unsqueeze", {"2", Shape{0, 0}}), "unknown");
  EXPECT_EQ(shape_after("Unsqueeze", {"2", Shape(200, 0)}), "unknown");
  EXPECT_EQ(shape_after("Transpose", {"2, 3"}, {{"perm", Shape{0, 5}}}), "[2, ?]");
  EXPECT_EQ(shape_after("Reshape", {"2, 3", Shape{-5, kHuge}}), "[?, ?]");
  EXPECT_EQ(shape_after("Slice", {"10", Shape{0}, Shape{5}, Shape{0}, Shape{0}}), "[?]");
  EXPECT_EQ(shape_after("Conv", {"1, 3, 8", "4, 3, 3"}, {{"strides", Shape{0}}}), "[1, 4, ?]");
  EXPECT_EQ(shape_after("Pad", {"2", Shape{-9, 0}}), "[?]");
  EXPECT_EQ(shape_after("Tile", {"4", Shape{kHuge}}), "[?]");
  EXPECT_EQ(shape_after("Scan", {"4"}, {{"own_inputs", 1}, {"num_scan_inputs", kNotKnown}}),
            "unknown");
}

}  // namespace
}  // namespace ort_runner::test
