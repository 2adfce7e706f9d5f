#include "unit/inputs/loop/loop_models.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

using enum ElementType;

Words state_in(const GraphBuilder& g, const KeyValues& given = {}) {
  return pairs_text(find_state(g.model(), given).states);
}

PlannedLoop stream_of(const GraphBuilder& g, const InputSettings& inputs = {}) {
  return plan_stages({{StageRole::kWhole, g}}, {.inputs = inputs, .loop = {.stream = true}});
}

GraphBuilder recurrent_layer() {
  GraphBuilder g;
  const auto first = g.input("p", kFloat32, "1, batch, 8");
  const auto second = g.input("q", kFloat32, "1, batch, 8");
  const auto made =
      g.node_with_outputs(3, "LSTM",
                          {g.input("x", kFloat32, "1, batch, 4"), g.weight({1, 32, 4}),
                           g.weight({1, 32, 8}), "", "", second, first});
  for (const std::size_t i : {0U, 1U, 2U}) g.output("out" + std::to_string(i), made[i]);
  return g;
}

// Keeps the last 6 samples for the next call's convolution.
GraphBuilder causal_convolution() {
  GraphBuilder g;
  const auto all =
      g.node("Concat", {g.input("kept", kFloat32, "1, 1, ?"), g.input("x", kFloat32, "1, 1, 16")},
             {{"axis", 2}});
  g.output("y", g.node("Conv", {all, g.weight({3, 1, 7})}), kFloat32, "1, 3, ?");
  g.output("tail", g.node("Slice", {all, g.integers({-6}), g.integers({1 << 30}), g.integers({2})}),
           kFloat32, "1, 1, ?");
  return g;
}

TEST(StatePairs, FollowTheGraphAndNotTheOrder) {
  const FoundState found = find_state(recurrent_layer().model(), {});
  EXPECT_THAT(pairs_text(found.states), ElementsAre("out2=p", "out1=q"));
  EXPECT_EQ(found.states.at(0).reason, "it is the state of LSTM 'LSTM1'");
  EXPECT_FALSE(found.is_guess);
  EXPECT_FALSE(found.takes_tokens);
  EXPECT_THAT(state_in(small_decoder()), ElementsAre("z=d", "y=e"));
  EXPECT_TRUE(find_state(small_decoder().model(), {}).takes_tokens);
}

TEST(StatePairs, ArithmeticMakesStateButAFilteredSignalIsNone) {
  const FoundState found = find_state(smoothing_filter().model(), {});
  EXPECT_THAT(pairs_text(found.states), ElementsAre("t=s"));
  EXPECT_EQ(
      found.states.at(0).reason,
      "the output is a weighted sum of the input and new data, and another output depends on it");

  GraphBuilder echo;
  const auto far = echo.node("MatMul", {echo.input("far", kFloat32, "1, 4"), echo.weight({4, 4})});
  echo.output("clean", echo.node("Sub", {echo.input("near", kFloat32, "1, 4"), far}), kFloat32,
              "1, 4");
  EXPECT_THAT(state_in(echo), IsEmpty());
}

TEST(StatePairs, AFlagReplacesOrRemovesAPair) {
  EXPECT_THAT(state_in(recurrent_layer(), {{"out1", "p"}}), ElementsAre("out1=p"));
  EXPECT_THAT(state_in(recurrent_layer(), {{"out1", "none"}}), ElementsAre("out2=p"));
}

TEST(StatePairs, AFlagThatCannotWorkIsExplained) {
  const auto refusal = [](const KeyValues& given) {
    return error_of([&] { state_in(smoothing_filter(), given); });
  };
  EXPECT_THAT(refusal({{"s", "t"}}), HasSubstr("The output comes first"));
  EXPECT_THAT(refusal({{"t", "absent"}}), HasSubstr("not an input of the model. Its inputs: x"));
  EXPECT_THAT(refusal({{"y", "s"}}),
              HasSubstr("float32 [1, 2], to 's', which takes float32 [1, 4]"));
  EXPECT_THAT(error_of([] { state_in(small_decoder(), {{"y", "d"}, {"z", "d"}}); }),
              HasSubstr("feeds both 'y' and 'z' to 'd'"));
}

TEST(StatePairs, ASubtractionThatLacksAnOperandIsNoEcho) {
  for (const Words& operands : {Words{"s"}, Words{"s", ""}}) {
    GraphBuilder g;
    g.input("s", kFloat32, "1, 4");
    g.output("t", g.node("Sub", operands), kFloat32, "1, 4");
    g.output("y", g.node("Relu", {g.input("x", kFloat32, "1, 6")}), kFloat32, "2, 3");
    EXPECT_THAT(state_in(g), ElementsAre("t=s"));
  }
}

TEST(Stream, PlansTheDataAndGivesEachStateASlot) {
  const PlannedLoop loop = stream_of(recurrent_layer());
  ASSERT_EQ(loop.plan.inputs.size(), 1);
  EXPECT_THAT(loop.plan.inputs[0].recipe.shape, ElementsAre(1, 1, 4));
  ASSERT_EQ(loop.wiring.slots.size(), 2);
  EXPECT_EQ(loop.wiring.slots[1].zeros, (Shape{1, 1, 8}));
  const WiredStage& stage = loop.wiring.stages.at(0);
  EXPECT_EQ(stage.inputs.at(1).feed, Feed::kSlot);
  EXPECT_EQ(stage.inputs.at(1).slot, 1);
  EXPECT_EQ(stage.inputs.at(2).source, "x");
  EXPECT_EQ(stage.taps.at(1).output, "out1");
  EXPECT_THAT(loop.warnings, IsEmpty());
  EXPECT_EQ(stream_of(recurrent_layer(), {.dims = {{"batch", 3}}}).wiring.slots.at(0).zeros,
            (Shape{1, 3, 8}));
}

TEST(Stream, AWindowOfSamplesIsFullFromTheStart) {
  EXPECT_THAT(state_in(causal_convolution()), ElementsAre("tail=kept"));
  const Slot slot = stream_of(causal_convolution()).wiring.slots.at(0);
  EXPECT_EQ(slot.zeros, (Shape{1, 1, 6}));
  EXPECT_EQ(slot.growing_axis, std::nullopt);
}

TEST(Stream, AnOpenSizeOfStateIsTakenFromTheGraph) {
  EXPECT_EQ(stream_of(smoothing_filter("1, ?")).wiring.slots.at(0).zeros, (Shape{1, 4}));
}

TEST(Stream, RefusesWhatItWouldMeasureWrongly) {
  const auto refusal = [](const GraphBuilder& g, const InputSettings& inputs = {}) {
    return error_of([&] { stream_of(g, inputs); });
  };
  EXPECT_THAT(refusal(small_decoder()), HasSubstr("'b' must follow the tokens so far"));
  EXPECT_THAT(refusal(small_decoder({.has_past = false})), HasSubstr("--stream found no state"));
  EXPECT_THAT(refusal(smoothing_filter(), {.values = {{"s", "1"}}}),
              HasSubstr("--value cannot set 's', which is state"));
  EXPECT_THAT(refusal(smoothing_filter("?, 4"), {.shapes = {{"s", {1 << 20, 4}}}}),
              HasSubstr("the state does not fit in memory"));
}

}  // namespace
}  // namespace ort_runner::test
