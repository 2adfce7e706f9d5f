#include "worker/steps/token_tensors.hpp"

#include "analysis/statistics/series.hpp"
#include "formats/elements.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

using testing::ElementsAre;

TensorView view_of_all(Tensor& tensor) { return {tensor.type(), tensor.shape(), tensor.bytes()}; }

std::vector<double> fed_at(const Wire& wire, std::int64_t past, const Tokens& tokens) {
  Shape shape;
  set_shape_at(wire, {past, tokens}, shape);
  Tensor tensor(wire.type, shape);
  fill_at(wire, {past, tokens}, view_of_all(tensor));
  return numbers_in(view_of_all(tensor));
}

TEST(TokenTensors, ChooseTheFirstLargestLogitOfTheLastRowInEveryType) {
  using enum ElementType;
  for (const ElementType type : {kFloat32, kFloat16, kBfloat16, kFloat64, kInt8, kUint8, kUint16}) {
    const double base = element_kind(type) == ElementKind::kUnsigned ? 120 : -30;
    for (const std::size_t place : {0, 255, 256, 699}) {
      Tensor logits(type, {1, 2, 700});
      for (std::size_t i = 0; i < logits.count(); ++i)
        set_bits(logits, i, encode(type, base + static_cast<double>(i % 7)));
      set_bits(logits, 5, encode(type, base + 100));
      for (const std::size_t at : {place, std::size_t{699}})
        set_bits(logits, 700 + at, encode(type, base + 20));
      EXPECT_EQ(greedy_choice(last_row(view_of_all(logits))), place) << type_name(type);
    }
  }
}

TEST(TokenTensors, CountFromTheCachesLength) {
  const auto wire = [](Feed feed, Shape shape) {
    return Wire{.feed = feed, .type = ElementType::kInt32, .shape = std::move(shape)};
  };
  EXPECT_THAT(fed_at(wire(Feed::kTokens, {1, kNewTokens}), 4, {9, 7}), ElementsAre(9, 7));
  EXPECT_THAT(fed_at(wire(Feed::kPositions, {2, 1, kNewTokens}), 4, {9, 7}),
              ElementsAre(4, 5, 4, 5));
  EXPECT_THAT(fed_at(wire(Feed::kPastLength, {}), 4, {9, 7}), ElementsAre(4));
  EXPECT_THAT(fed_at(wire(Feed::kTotalLength, {1}), 4, {9, 7}), ElementsAre(6));
  EXPECT_THAT(fed_at(wire(Feed::kLastPosition, {1}), 4, {9, 7}), ElementsAre(5));
  EXPECT_THAT(fed_at(wire(Feed::kHasPast, {1}), 0, {9}), ElementsAre(0));
  EXPECT_THAT(fed_at(wire(Feed::kHasPast, {1}), 1, {9}), ElementsAre(1));
}

TEST(TokenTensors, MaskWhatIsNotThereYet) {
  Wire mask{.feed = Feed::kMask, .type = ElementType::kFloat16, .shape = {1, kAllTokens}};
  EXPECT_THAT(fed_at(mask, 1, {9, 7}), ElementsAre(1, 1, 1));
  mask.shape = {1, 4};
  EXPECT_THAT(fed_at(mask, 1, {9, 7}), ElementsAre(1, 1, 1, 0));
  mask.shape = {1, kNewTokens, 4};
  mask.seen = 0;
  mask.unseen = -8;
  EXPECT_THAT(fed_at(mask, 1, {9, 7}), ElementsAre(0, 0, -8, -8, 0, 0, 0, -8));
  mask.fills_from_end = true;
  EXPECT_THAT(fed_at(mask, 1, {9, 7}), ElementsAre(-8, 0, 0, -8, -8, 0, 0, 0));
}

}  // namespace
}  // namespace ort_runner::test
