#include "inputs/samples/token_model.hpp"

#include "unit/inputs/samples/sample_data.hpp"
#include "unit/support/graph_builder.hpp"

namespace ort_runner::test::given {
namespace {

// It looks its tokens up in a table of 50 rows, and gives `width` scores for each.
std::optional<TokenModel> scorer(std::string_view axes = "batch, length", int width = 50) {
  GraphBuilder g;
  const auto words = g.node("Gather", {g.weight({50, 8}), g.input("input_ids", kInt64, axes)});
  g.output("logits", g.node("MatMul", {words, g.weight({8, width})}), kFloat32,
           fmt::format("{}, {}", axes, width));
  return token_model_of({.stages = {{.model = g.model()}}}, {}, 1 << 20);
}

struct GivenTokens {
  explicit GivenTokens(std::vector<Array> arrays) {
    for (Array& array : arrays) array.type = kInt64;
    samples = open_token_samples({folder.npz("d.npz", arrays)}, scorer().value(), {}, warnings);
  }

  DataFolder folder;
  std::vector<Warning> warnings;
  std::unique_ptr<SampleSet> samples;
};

TEST(TokenModel, ScoresAsManyTokensAsItsTableHasAtAnyLength) {
  const TokenModel model = scorer().value();
  EXPECT_EQ(model.vocabulary, 50);
  EXPECT_EQ(model.wiring.prompt, "input_ids");
  EXPECT_EQ(model.wiring.stages.at(0).logits, "logits");
  EXPECT_THAT(model.padding_masks, ElementsAre("attention_mask"));
  EXPECT_FALSE(model.has_cache());
  EXPECT_FALSE(scorer("batch, 16"));
  EXPECT_FALSE(scorer("batch, length", 30));
}

TEST(TokenSamples, PaddingIsDroppedOnEitherSideAndEachNextTokenIsTheLabel) {
  const GivenTokens given({{"input_ids", {2, 4}, {5, 6, 7, 99, 99, 99, 8, 9}},
                           {"attention_mask", {2, 4}, {1, 1, 1, 0, 0, 0, 1, 1}}});
  SampleSet& samples = *given.samples;
  ASSERT_EQ(samples.count, 2);
  EXPECT_THAT(numbers(samples.sample(0).at(0).tensor), ElementsAre(5, 6, 7));
  EXPECT_THAT(numbers(samples.sample(1).at(0).tensor), ElementsAre(8, 9));
  EXPECT_THAT(numbers(samples.label(0)), ElementsAre(6, 7, -100));
  ASSERT_EQ(samples.inputs.size(), 1);
  EXPECT_THAT(samples.inputs[0].least, ElementsAre(1, 2));
  EXPECT_THAT(samples.inputs[0].most, ElementsAre(1, 3));
  EXPECT_THAT(given.warnings, IsEmpty());
}

TEST(TokenSamples, PaddingWithoutItsMaskIsPointedOut) {
  EXPECT_THAT(GivenTokens({{"input_ids", {1, 5}, {5, 0, 0, 0, 0}}}).warnings.at(0).message,
              HasSubstr("In 1 of 1 sample, one token repeats"));
  EXPECT_THAT(GivenTokens({{"input_ids", {1, 3}}, {"mask", {1, 3}}}).warnings.at(0).message,
              HasSubstr("The array 'mask' is not used"));
}

TEST(TokenSamples, SamplesThatCannotBeScoredAreRefused) {
  const auto problem = [](const std::vector<Array>& arrays) {
    return error_of([&] { const GivenTokens given(arrays); });
  };
  EXPECT_THAT(problem({{"input_ids", {2, 2}, {1, 2, 3, 50}}}),
              HasSubstr("sample 1 has the token 50, but the model's vocabulary is 0..49"));
  EXPECT_THAT(problem({{"input_ids", {1, 2}, {1, -1}}}), HasSubstr("has the token -1"));
  EXPECT_THAT(problem({{"input_ids", {1, 2}}, {"attention_mask", {1, 2}, {1, 0}}}),
              HasSubstr("sample 0 has 1 token without its padding"));
  EXPECT_THAT(problem({{"input_ids", {1, 3}}, {"attention_mask", {1, 2}}}),
              HasSubstr("Give the mask their shape"));
  EXPECT_THAT(problem({{"input_ids", {1, 2, 3}}}), HasSubstr("Give one row for each sample"));
}

}  // namespace
}  // namespace ort_runner::test::given
