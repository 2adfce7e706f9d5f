#include <gmock/gmock.h>

#include "rules/loop/carriers.hpp"
#include "rules/loop/position_limit.hpp"
#include "rules/loop/step_uses.hpp"
#include "rules/loop/windows.hpp"
#include "unit/rules/inferred.hpp"

namespace ort_runner::test {
namespace {

using enum ElementType;
using testing::ElementsAre;

// How `end` was made of `start`; empty if it is no later version of it.
std::optional<Trail> trail_in(const GraphBuilder& g, const std::string& start,
                              const std::string& end) {
  const Inferred inferred(g);
  const auto trails =
      follow_carriers(Flow(inferred.graph()), inferred.inference().facts(), inferred.value(start));
  const auto found = trails.find(inferred.value(end));
  return found == trails.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Carry> carry_of(const std::optional<Trail>& trail) {
  return trail ? std::optional(trail->carry) : std::nullopt;
}

// What the graph does with the input "step", where the input "x" brings the activations.
std::vector<StepUse> uses_of_step(const GraphBuilder& g) {
  const Inferred inferred(g);
  const Flow flow(inferred.graph());
  const auto activations = flow.distances(std::vector{inferred.value("x")});
  std::vector<StepUse> uses;
  for (const auto& [use, place] :
       find_step_uses(flow, inferred.inference().facts(), inferred.value("step"), activations)
           .places)
    uses.push_back(use);
  return uses;
}

GraphBuilder with_step(ElementType type, std::string_view axes) {
  GraphBuilder g;
  g.input("x", kFloat32, "1, 4, 8");
  g.input("step", type, axes);
  return g;
}

// `g` has a million tokens in all.
std::string limit_of(const GraphBuilder& g) {
  const Inferred inferred(g);
  const auto limit = find_position_limit(inferred.graph(), inferred.inference(), 1e6,
                                         std::vector(inferred.graph().value_count, kUnreached));
  return limit ? std::to_string(limit->tokens) + ", " + limit->source : "none";
}

TEST(Flow, MovesAreFreeAndReadingAShapeIsNoUse) {
  GraphBuilder g;
  const auto x = g.input("x", kFloat32, "2, 4");
  const auto moved = g.node("Transpose", {g.node("Cast", {x})});
  const auto layer = g.node("MatMul", {moved, g.weight({2, 2})});
  g.output("y", g.node("Gemm", {g.node("Relu", {layer}), g.weight({2, 2})}));
  const auto size = g.node("Shape", {x});
  const Inferred inferred(g);
  const Flow flow(inferred.graph());
  const ValueId start = inferred.value(x);
  const auto distances = flow.distances(std::vector{start});
  EXPECT_EQ(distances[inferred.value(moved)], 0);
  EXPECT_EQ(distances[inferred.value("y")], 3);
  EXPECT_EQ(distances[inferred.value(size)], kUnreached);
  EXPECT_TRUE(flow.is_measured(start));
  EXPECT_EQ(flow.layers_after(start), 2);
  EXPECT_EQ(flow.sources(inferred.value(moved)).back(), start);
  EXPECT_TRUE(flow.reaches(start, inferred.value(layer)));
  EXPECT_FALSE(flow.reaches(inferred.value(layer), inferred.value(moved)));
}

TEST(Carriers, ArithmeticIsToldApartByWhatItAdds) {
  GraphBuilder g;
  const auto s = g.input("s", kFloat32, "1, 4");
  const auto x = g.input("x", kFloat32, "1, 4");
  const auto scaled = g.node("Mul", {s, g.number(0.5F)});
  const auto carry_to = [&](const std::string& end) { return carry_of(trail_in(g, s, end)); };
  EXPECT_EQ(carry_to(g.node("Transpose", {s})), Carry::kCopied);
  EXPECT_EQ(carry_to(scaled), Carry::kScaled);
  EXPECT_EQ(carry_to(g.node("Add", {s, x})), Carry::kSummed);
  EXPECT_EQ(carry_to(g.node("Add", {scaled, x})), Carry::kDecayed);
  EXPECT_EQ(carry_to(g.node("Add", {s, g.number(1)})), Carry::kCounted);
  EXPECT_EQ(carry_to(g.node("Div", {x, s})), std::nullopt);
  EXPECT_EQ(carry_to(g.node("Tanh", {s})), std::nullopt);
}

TEST(Carriers, AWindowIsLengthenedAndThenCut) {
  GraphBuilder g;
  const auto past = g.input("past", kFloat32, "1, 6");
  const auto all = g.node("Concat", {past, g.input("x", kFloat32, "1, 2")}, {{"axis", 1}});
  const auto tail = g.node("Slice", {all, g.integers({-6}), g.integers({99}), g.integers({1})});
  const Trail trail = trail_in(g, past, tail).value();
  EXPECT_EQ(trail.carry, Carry::kSpliced);
  EXPECT_EQ(trail.length.value, 6);
  EXPECT_TRUE(trail.is_lengthened && trail.is_cut);
  EXPECT_FALSE(trail.keeps_head);
  const auto echoed = g.node("Concat", {past, g.node("Tanh", {past})}, {{"axis", 1}});
  EXPECT_EQ(carry_of(trail_in(g, past, echoed)), Carry::kRewritten);
}

TEST(Carriers, AnOperatorsOwnStateGoesToItsOwnOutput) {
  const GraphBuilder lstm =
      one_node("LSTM", {"9, 1, 4", "-", "-", "-", "-", "1, 1, 8", "1, 1, 8"}, {}, 3);
  EXPECT_EQ(carry_of(trail_in(lstm, "in5", "out1")), Carry::kOperatorOwn);
  EXPECT_EQ(carry_of(trail_in(lstm, "in6", "out2")), Carry::kOperatorOwn);
  EXPECT_EQ(carry_of(trail_in(lstm, "in5", "out2")), std::nullopt);
  const GraphBuilder without_outputs = one_node("GRU", {"9, 1, 4", "-", "-", "-", "-", "1, 1, 8"});
  EXPECT_EQ(carry_of(trail_in(without_outputs, "in5", "out0")), std::nullopt);
}

TEST(StepUses, AMaskIsKnownByWhatHidesAToken) {
  GraphBuilder added = with_step(kFloat32, "1, 4");
  added.node("Add", {"x", "step"});
  EXPECT_THAT(uses_of_step(added), ElementsAre(StepUse::kAddedMask));

  GraphBuilder usual = with_step(kInt64, "1, 4");
  const auto hidden = usual.node("Sub", {usual.number(1), "step"});
  usual.node("Add", {"x", usual.node("Mul", {hidden, usual.number(-1e4F)})});
  EXPECT_THAT(uses_of_step(usual), ElementsAre(StepUse::kMask));

  GraphBuilder inverted = with_step(kBool, "1, 4");
  inverted.node("Where", {"step", inverted.number(-1e4F), "x"});
  EXPECT_THAT(uses_of_step(inverted), ElementsAre(StepUse::kInvertedMask, StepUse::kMask));
}

TEST(StepUses, ALengthIsReadThroughItsOffset) {
  const auto range_to = [](std::int64_t offset) {
    GraphBuilder g = with_step(kInt64, "");
    const auto end = offset == 0 ? "step" : g.node("Add", {"step", g.integer(offset)});
    g.node("Range", {g.integer(0), end, g.integer(1)});
    return uses_of_step(g);
  };
  EXPECT_THAT(range_to(0), ElementsAre(StepUse::kTotalLength));
  EXPECT_THAT(range_to(1), ElementsAre(StepUse::kLastPosition));
  EXPECT_THAT(range_to(4), ElementsAre(StepUse::kPosition));

  GraphBuilder kept = with_step(kInt64, "1");
  kept.node("Slice", {"x", kept.node("Neg", {"step"}), kept.integers({99})});
  EXPECT_THAT(uses_of_step(kept), ElementsAre(StepUse::kKeptLogits));
}

TEST(PositionLimit, IsTheSmallestTableThatFollowsTheTokens) {
  GraphBuilder g;
  const auto count = g.node("Size", {g.input("ids", kInt64, "1, 1000000")});
  const auto positions = g.node("Range", {g.integer(0), count, g.integer(1)});
  g.node("Gather", {g.weight({50, 8}), "ids"});
  EXPECT_EQ(limit_of(g), "none");
  g.node("Gather", {g.weight({514, 8}), g.node("Add", {positions, g.integer(2)})});
  EXPECT_EQ(limit_of(g), "512, the position table of Gather 'Gather2'");
  g.node("ms.RotaryEmbedding", {"", "", g.weight({256, 4})});
  EXPECT_EQ(limit_of(g), "256, the rotary table of RotaryEmbedding 'RotaryEmbedding1'");
}

TEST(PositionLimit, ARingBufferHasNone) {
  const auto with_mode = [](const char* mode) {
    return limit_of(one_node("TensorScatter", {"1, 2, 64, 8", "1, 2, 1, 8"}, {{"mode", mode}}));
  };
  EXPECT_EQ(with_mode("linear"), "64, the fixed cache of TensorScatter 'TensorScatter1'");
  EXPECT_EQ(with_mode("circular"), "none");
}

TEST(FirstWindow, CountsTheSamplesThatNoWindowReads) {
  const auto unread_by = [](std::string_view op, const std::vector<Given>& operands,
                            const std::vector<Attribute>& attributes) {
    const Inferred inferred(one_node(op, operands, attributes));
    const auto window = first_window(inferred.graph(), inferred.inference());
    return window ? std::optional(window->unread) : std::nullopt;
  };
  const Attribute hop{"strides", Shape{160}};
  EXPECT_EQ(unread_by("Conv", {"1, 1, 1000", "8, 1, 400"}, {hop}), 120);
  EXPECT_EQ(unread_by("STFT", {"1, 880, 1", Shape{160}, "400"}, {}), 0);
  EXPECT_EQ(unread_by("Conv", {"1, 1, 1000", "8, 1, 400"}, {hop, {"pads", Shape{0, 9}}}),
            std::nullopt);
  EXPECT_EQ(unread_by("Conv", {"1, 1, 100", "8, 1, 400"}, {hop}), std::nullopt);
  EXPECT_EQ(unread_by("Conv", {"1, 1, 1000", "8, 1, 400"}, {{"strides", Shape{0}}}), std::nullopt);
}

}  // namespace
}  // namespace ort_runner::test
