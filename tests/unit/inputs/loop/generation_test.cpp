#include "unit/inputs/loop/loop_models.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

using enum ElementType;

PlannedLoop generation_of(const Stages& stages, Case measured = {}) {
  measured.loop.generate = true;
  return plan_stages(stages, measured);
}

PlannedLoop generation_of(const DecoderParts& parts, const Case& measured = {}) {
  return generation_of({{StageRole::kWhole, small_decoder(parts)}}, measured);
}

std::string refusal_of(const Case& measured, const DecoderParts& parts = {}) {
  return error_of([&] { generation_of(parts, measured); });
}

std::vector<Feed> feeds_of(const WiredStage& stage) {
  std::vector<Feed> feeds;
  feeds.reserve(stage.inputs.size());
  for (const Wire& wire : stage.inputs) feeds.push_back(wire.feed);
  return feeds;
}

// It looks up tokens, as an embedding stage or the simplest encoder does.
GraphBuilder token_lookup(std::string_view token_axes = "batch, length", std::int64_t width = 8) {
  GraphBuilder g;
  const auto vectors = g.node("Gather", {g.weight({50, width}), g.input("a", kInt64, token_axes)});
  g.output("vectors", vectors, kFloat32, "batch, length, " + std::to_string(width));
  return g;
}

TEST(DecoderWiring, TellsEachInputByItsUse) {
  using enum Feed;
  const PlannedLoop loop = generation_of(DecoderParts());
  const WiredStage& stage = loop.wiring.stages.at(0);
  EXPECT_THAT(feeds_of(stage), ElementsAre(kTokens, kMask, kPositions, kSlot, kSlot));
  EXPECT_EQ(stage.inputs[0].reason, "tokens: Gather 'Gather1' looks them up among 50");
  EXPECT_THAT(stage.inputs[0].shape, ElementsAre(1, kNewTokens));
  EXPECT_THAT(stage.inputs[1].shape, ElementsAre(1, kAllTokens));
  EXPECT_EQ(stage.logits, "x");
  EXPECT_EQ(loop.wiring.slots.at(0).zeros, (Shape{1, 0, 8}));
  EXPECT_EQ(loop.wiring.slots.at(0).growing_axis, 1);
  EXPECT_EQ(loop.wiring.context.value().value, 64);
  EXPECT_EQ(loop.wiring.context->source, "the position table of Gather 'Gather2'");
  EXPECT_THAT(loop.warnings, IsEmpty());
}

TEST(DecoderWiring, AFixedLengthOfOneCutsThePromptIntoCalls) {
  EXPECT_EQ(generation_of({.token_axes = "1, 1"}).wiring.tokens_per_call, 1);
  EXPECT_EQ(generation_of(DecoderParts()).wiring.tokens_per_call, std::nullopt);
}

TEST(DecoderWiring, AFirstDecoderFillsTheSlotsOfTheLaterOne) {
  const Wiring wiring =
      generation_of({{StageRole::kFirstDecoder, small_decoder({.has_past = false})},
                     {StageRole::kLaterDecoder, small_decoder()}})
          .wiring;
  const std::vector<Tap>& taps = wiring.stages.at(0).taps;
  ASSERT_EQ(taps.size(), 2);
  EXPECT_EQ(taps[0].output, "z");
  EXPECT_EQ(taps[0].slot, wiring.stages.at(1).inputs.at(3).slot);
  EXPECT_EQ(taps[1].output, "y");
  EXPECT_EQ(taps[1].slot, wiring.stages.at(1).inputs.at(4).slot);
}

TEST(DecoderWiring, AnEmbeddingStageTakesTheTokens) {
  const auto with_width = [](std::int64_t width) {
    return generation_of({{StageRole::kEmbedding, token_lookup("batch, length", width)},
                          {StageRole::kWhole, small_decoder({.takes_vectors = true})}});
  };
  const Wiring wiring = with_width(8).wiring;
  EXPECT_THAT(feeds_of(wiring.stages.at(0)), ElementsAre(Feed::kTokens));
  const Wire& vectors = wiring.stages.at(1).inputs.at(0);
  EXPECT_EQ(vectors.reason, "'vectors' of stage0: the only output of its type and shape");
  EXPECT_FALSE(wiring.slots.at(vectors.slot).is_state);
  EXPECT_THAT(error_of([&] { with_width(9); }),
              HasSubstr("no output of 'stage0' has the type and shape of an input of 'stage1'"));
}

TEST(DecoderWiring, AnEncoderTakesThePromptAndTheDecoderStartsFromOneToken) {
  const PlannedLoop loop =
      generation_of({{StageRole::kEncoder, token_lookup()},
                     {StageRole::kWhole, small_decoder({.has_encoder = true})}},
                    {.loop = {.prompt_tokens = {200}}});
  EXPECT_EQ(loop.wiring.counted, "a");
  EXPECT_EQ(loop.wiring.prompt, "decoder_a");
  EXPECT_EQ(loop.wiring.stages.at(1).inputs.at(5).feed, Feed::kSlot);
  EXPECT_THAT(loop.plan.inputs.at(0).recipe.shape, ElementsAre(1, 200));
  EXPECT_THAT(loop.plan.inputs.at(1).recipe.shape, ElementsAre(1, 1));
  ASSERT_EQ(loop.warnings.size(), 1);
  EXPECT_THAT(loop.warnings[0].message, HasSubstr("guessed that the decoder starts from token 0"));
}

TEST(DecoderWiring, RefusesAModelThatCannotGenerate) {
  EXPECT_THAT(refusal_of({}, {.has_past = false}), HasSubstr("--generate found no state"));
  EXPECT_THAT(refusal_of({}, {.has_head = false}), HasSubstr("a score for each of its"));
  EXPECT_THAT(refusal_of({}, {.token_axes = "4, length"}), HasSubstr("takes a batch of 4"));
  EXPECT_THAT(refusal_of({}, {.token_axes = "1, 16"}), HasSubstr("takes exactly 16 tokens"));
}

TEST(DecoderWiring, RefusesFlagsOnWhatTheLoopOwns) {
  EXPECT_THAT(refusal_of({.inputs = {.values = {{"c", "3"}}}}),
              HasSubstr("--value cannot set 'c', which the loop supplies"));
  EXPECT_THAT(refusal_of({.inputs = {.dims = {{"past", 5}}}}), HasSubstr("gives 'd' a past of 5"));
  EXPECT_THAT(refusal_of({.inputs = {.shapes = {{"d", {1}}}}}),
              HasSubstr("gives 'd' the shape [1], but the model declares [batch, past, 8]"));
  EXPECT_THAT(refusal_of({.loop = {.cache = "shared"}}), HasSubstr("only GroupQueryAttention"));
}

TEST(Prompts, ByDefaultFillTheContextWithTokensOfTheVocabulary) {
  const PlannedLoop loop = generation_of(DecoderParts());
  const InputRecipe& prompt = loop.plan.inputs.at(0).recipe;
  EXPECT_THAT(prompt.shape, ElementsAre(1, 44));
  EXPECT_EQ(prompt.values.domains.at(0).high, 49);
  EXPECT_EQ(loop.wiring.new_tokens, 21);
}

TEST(Prompts, EachLengthIsADataSet) {
  const PlannedLoop loop =
      generation_of(DecoderParts(), {.loop = {.prompt_tokens = {4, 60}, .new_tokens = 5}});
  ASSERT_EQ(loop.plan.set_count(), 2);
  EXPECT_THAT(loop.plan.recipes(0).at(0).shape, ElementsAre(1, 4));
  EXPECT_THAT(loop.plan.recipes(1).at(0).shape, ElementsAre(1, 60));
}

TEST(Prompts, MustSuitTheModel) {
  EXPECT_THAT(refusal_of({.loop = {.prompt_tokens = {60}, .new_tokens = 6}}),
              AllOf(HasSubstr("the model holds at most 64 tokens"), HasSubstr("need room for 65"),
                    HasSubstr("Use --new-tokens 5")));
  EXPECT_THAT(refusal_of({.inputs = {.values = {{"a", "1,50"}}}}),
              HasSubstr("has the token 50, but the model's vocabulary is 0..49"));
  EXPECT_THAT(refusal_of({.inputs = {.shapes = {{"a", {2, 5}}}}}), HasSubstr("a batch of several"));
  EXPECT_THAT(refusal_of({.loop = {.prompt_tokens = {3, 3}}}), HasSubstr("a length twice"));
}

TEST(Prompts, WithoutAContextAreBoundedByMemory) {
  GraphBuilder g;
  const auto vectors = g.node("Gather", {g.weight({50, 8}), g.input("a", kInt64, "1, length")});
  const auto all = g.node("Concat", {g.input("d", kFloat32, "1, past, 8"), vectors}, {{"axis", 1}});
  g.output("x", g.node("MatMul", {all, g.weight({8, 50})}));
  g.output("z", all, kFloat32, "1, total, 8");
  for (const std::int64_t length :
       {std::int64_t{100'000}, std::numeric_limits<std::int64_t>::max()}) {
    const Case measured{.loop = {.prompt_tokens = {length}}};
    EXPECT_THAT(error_of([&] { generation_of({{StageRole::kWhole, g}}, measured); }),
                HasSubstr("the cache does not fit in memory"));
  }
}

}  // namespace
}  // namespace ort_runner::test
