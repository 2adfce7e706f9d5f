#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "rules/uses.hpp"
#include "unit/rules/inferred.hpp"

namespace ort_runner::test {
namespace {

using enum ElementType;
using enum Strength;

// "0..4 | 7: why", with one entry for each position that has its own domain. "" for no demand.
std::string demand_on(const std::string& input, const GraphBuilder& g, Strength strength = kNeed) {
  const Inferred inferred(g);
  const auto demand = find_demands(inferred.graph(), inferred.inference())
                          .at(inferred.value(input))
                          .at(static_cast<std::size_t>(strength));
  if (!demand) return "";
  Words domains;
  for (const Domain& d : demand->values.domains) {
    if (!d.integers.empty()) {
      domains.push_back(fmt::format("{}", d.integers));
    } else {
      domains.push_back(d.low == d.high ? fmt::format("{}", d.low + 0.0)
                                        : fmt::format("{}..{}", d.low + 0.0, d.high + 0.0));
    }
  }
  return fmt::format("{}: {}", fmt::join(domains, " | "), demand->why);
}

// The input "i" goes through `op` with a constant, and then indexes a table of 100 rows.
std::string index_through(std::string_view op, std::int64_t constant, bool constant_first = false) {
  GraphBuilder g;
  Words operands{g.input("i", kInt64, "4"), g.integer(constant)};
  if (constant_first) std::swap(operands[0], operands[1]);
  g.node("Gather", {g.weight({100, 8}), g.node(op, operands)});
  const std::string demand = demand_on("i", g);
  return demand.substr(0, demand.find(':'));
}

TEST(Demands, IndicesStayInsideWhatTheyIndex) {
  EXPECT_EQ(demand_on("in1", one_node("Gather", {"5, 8", "3"})), "0..4: indexes a table of 5 rows");
  EXPECT_EQ(demand_on("in1", one_node("Gather", {"5, 8", "3"}, {{"axis", -1}})),
            "0..7: indexes an axis of size 8");
  EXPECT_EQ(demand_on("in1", one_node("GatherND", {"5, 8, 2", "3, 2"})),
            "0..4 | 0..7: each column indexes one axis of a tensor");
  EXPECT_EQ(demand_on("in1", one_node("ms.EmbedLayerNormalization",
                                      {"1, 4", "1, 4", "99, 8", "512, 8", "2, 8"})),
            "0..1: indexes a table of 2 rows");
}

TEST(Demands, FunctionsGetValuesFromTheirDomain) {
  EXPECT_EQ(demand_on("in1", one_node("Div", {"3", "3"})), "0.25..inf: is a divisor");
  EXPECT_EQ(demand_on("in0", one_node("Div", {"3", "3"})), "");
  EXPECT_EQ(demand_on("in0", one_node("Sqrt", {"3"})), "0..inf: has a root taken");
  EXPECT_EQ(demand_on("in0", one_node("Pow", {"3", Shape{-2}})), "0.25..inf: is a divisor");
  EXPECT_EQ(demand_on("in0", one_node("LabelEncoder", {"3"}, {{"keys_int64s", Shape{7, 40}}})),
            "[7, 40]: the keys of a label encoder");
}

TEST(Demands, ShapesAndAxesSuitTheData) {
  EXPECT_EQ(demand_on("in1", one_node("Reshape", {"2, 3, 4", "2"})),
            "1 | 24: is the new shape of a tensor");
  EXPECT_EQ(demand_on("in1", one_node("Squeeze", {"3, 1, 4, 1", "2"})),
            "1 | 3: lists axes of size 1");
  EXPECT_EQ(demand_on("in1", one_node("Split", {"7", "3"}, {}, 3)),
            "2 | 2 | 3: divides an axis of size 7");
  EXPECT_EQ(demand_on("in1", one_node("TopK", {"2, 30", "1"})),
            "1..30: counts the top elements of 30");
  EXPECT_EQ(demand_on("in2", one_node("Slice", {"6, 9", "2", "2"}), kWish),
            "6 | 9: ends a slice, at the full length");
}

TEST(Demands, LengthsAndMasksCoverTheWholeSequence) {
  const GraphBuilder lstm = one_node("LSTM", {"9, 2, 4", "1, 32, 4", "1, 32, 8", "-", "2"});
  EXPECT_EQ(demand_on("in4", lstm), "1..9: is the length of a sequence of 9");
  EXPECT_EQ(demand_on("in4", lstm, kWish), "9: is the length of a sequence of 9");
  const GraphBuilder grouped = one_node(
      "ms.GroupQueryAttention", {"1, 3, 64", "-", "-", "1, 2, 10, 8", "1, 2, 10, 8", "1", ""});
  EXPECT_EQ(demand_on("in5", grouped), "12: is the length of the keys, less one");
  EXPECT_EQ(demand_on("in6", grouped), "13: is the length of the keys");

  GraphBuilder g;
  const auto mask = g.node("Cast", {g.input("mask", kInt64, "1, 8")}, {{"to", kFloat32}});
  g.node("Mul", {g.node("Sub", {g.number(1), mask}), g.number(-10'000)});
  EXPECT_EQ(demand_on("mask", g, kWish), "1: is an attention mask");
}

TEST(Demands, ArithmeticOnTheWayIsUndone) {
  EXPECT_EQ(index_through("Add", 2), "-2..97");
  EXPECT_EQ(index_through("Sub", 1), "1..100");
  EXPECT_EQ(index_through("Sub", 10, true), "-89..10");
  EXPECT_EQ(index_through("Mul", 3), "0..33");
  EXPECT_EQ(index_through("Div", 4), "0..399");
}

TEST(Demands, EachColumnKeepsItsOwnDemand) {
  GraphBuilder g;
  const auto columns =
      g.node_with_outputs(3, "Split", {g.input("x", kInt64, "5, 3")}, {{"axis", 1}});
  g.node("Gather", {g.weight({10, 4}), columns[0]});
  g.node("Gather", {g.weight({20, 4}), columns[2]});
  EXPECT_THAT(demand_on("x", g), testing::StartsWith("0..9 | -inf..inf | 0..19: "));
}

TEST(Demands, TwoUsesNarrowEachOther) {
  GraphBuilder g;
  const auto ids = g.input("ids", kInt64, "4");
  g.node("Gather", {g.weight({7, 4}), ids});
  g.node("Gather", {g.weight({100, 4}), ids});
  EXPECT_EQ(demand_on("ids", g), "0..6: indexes a table of 7 rows");
  EXPECT_EQ(intersect(exactly(1), exactly(2)), std::nullopt);
  EXPECT_EQ(intersect(Domain{.integers = {1, 5, 9}}, indices_below(6))->integers, (Shape{1, 5}));
}

TEST(Demands, AConditionPicksTheHeavierBranchAndIsReported) {
  GraphBuilder g;
  const auto x = g.input("x", kFloat32, "1, 4");
  GraphBuilder light("then/");
  light.output("copy", x);
  GraphBuilder heavy("else/");
  heavy.output("product", heavy.node("MatMul", {x, g.weight({4, 4})}));
  g.node("If", {g.input("skip", kBool, "")}, {{"then_branch", light}, {"else_branch", heavy}});
  g.node("Relu", {g.input("other", kFloat32, "1")});
  EXPECT_EQ(demand_on("skip", g, kWish), "0: picks the heavier branch of an If");
  const Inferred inferred(g);
  const auto dependences = find_dependences(inferred.graph(), inferred.inference());
  ASSERT_EQ(dependences.size(), 1);
  EXPECT_EQ(dependences[0].node, "If1");
  EXPECT_THAT(inputs_feeding(inferred.graph(), inferred.graph().nodes.size() - 2),
              testing::ElementsAre("skip", "x"));
}

TEST(Demands, NothingIsAskedOnGroundsThatAreUnknownOrMalformed) {
  EXPECT_EQ(demand_on("in1", one_node("Gather", {"?, 8", "3"})), "");
  EXPECT_EQ(demand_on("in1", one_node("Gather", {"0, 8", "3"})), "");
  EXPECT_EQ(demand_on("in1", one_node("Gather", {"5, 8", "3"}, {{"axis", -3}})), "");
  EXPECT_EQ(demand_on("in0", one_node("Gather", {"5, 8"})), "");
  EXPECT_EQ(demand_on("in1", one_node("Squeeze", {"3, 1", "2"})), "");
  EXPECT_EQ(demand_on("in1", one_node("Unsqueeze", {"3", "9000000000000"})), "");
}

TEST(Demands, PatternsWithHugeStridesIntersect) {
  const ValuePattern pattern{{exactly(1), exactly(2), exactly(3)}, std::int64_t{1} << 62};
  EXPECT_EQ(intersect(pattern, pattern), pattern);
}

}  // namespace
}  // namespace ort_runner::test
