#include "analysis/comparing/output_check.hpp"

#include <cmath>

#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

template <class T = float>
std::vector<NamedTensor> outputs(
    const std::vector<std::pair<std::string, std::vector<T>>>& values) {
  std::vector<NamedTensor> tensors;
  for (const auto& [name, numbers] : values) {
    Tensor tensor(std::is_same_v<T, float> ? ElementType::kFloat32 : ElementType::kInt64,
                  {std::ssize(numbers)});
    std::memcpy(tensor.bytes().data(), numbers.data(), tensor.bytes().size());
    tensors.push_back({name, std::move(tensor)});
  }
  return tensors;
}

CheckedOutputs check(const std::vector<float>& reference, const std::vector<float>& actual,
                     Precision precision = Precision::kFull, const Tolerances& given = {}) {
  return check_outputs(outputs({{"y", reference}}), outputs({{"y", actual}}), precision, given);
}

TEST(OutputCheck, KnownAnswers) {
  const OutputError error = check({4, 3, 0, 0}, {3, 4, 0, 0}).check.outputs.at(0);
  EXPECT_EQ(error.mismatches, 2);
  EXPECT_EQ(error.max_abs_error, 1);
  EXPECT_NEAR(error.max_rel_error.value(), 1.0 / 3, 1e-9);
  EXPECT_NEAR(error.cosine_similarity.value(), 24.0 / 25, 1e-9);
  EXPECT_EQ(error.top_1_agreement, 0);
  EXPECT_EQ(error.k, 2);
  EXPECT_EQ(error.top_k_agreement, 1);
}

TEST(OutputCheck, TolerancesFollowThePrecisionUnlessGiven) {
  EXPECT_EQ(check({100, 0}, {100.5, 0.5}).match, false);
  EXPECT_EQ(check({100, 0}, {100.5, 0.5}, Precision::kHalf).match, true);
  EXPECT_EQ(check({100, 0}, {100.5, 0.5}, Precision::kHalf, {.absolute = 0.1}).match, false);
  EXPECT_EQ(check({1e-9, 0}, {0, 0}, Precision::kQuantised).match, false);
}

TEST(OutputCheck, NoToleranceExcusesANonFiniteValue) {
  const CheckedOutputs result =
      check({1, 1, NAN}, {INFINITY, NAN, NAN}, Precision::kFull, {1e30, 1e30});
  EXPECT_EQ(result.check.outputs.at(0).mismatches, 2);
  EXPECT_EQ(result.check.outputs.at(0).nans, 2);
  EXPECT_EQ(result.check.outputs.at(0).infinities, 1);
}

TEST(OutputCheck, IntegersMustBeEqualToTheLastBit) {
  constexpr std::int64_t kLarge = std::int64_t{1} << 60;
  EXPECT_EQ(check_outputs(outputs<std::int64_t>({{"y", {kLarge}}}),
                          outputs<std::int64_t>({{"y", {kLarge + 1}}}), Precision::kQuantised, {})
                .match,
            false);
}

TEST(OutputCheck, PairsByNameAndElseByPosition) {
  const auto reference = outputs({{"a", {1}}, {"b", {2}}});
  const auto match = [&](const std::vector<NamedTensor>& actual) {
    return check_outputs(reference, actual, Precision::kFull, {}).match;
  };
  EXPECT_EQ(match(outputs({{"b", {2}}, {"a", {1}}})), true);
  EXPECT_EQ(match(outputs({{"x", {1}}, {"y", {2}}})), true);
  EXPECT_EQ(match(outputs({{"x", {2}}, {"a", {1}}})), true);
  EXPECT_EQ(match(outputs({{"a", {1}}})), false);
  EXPECT_EQ(match(outputs({{"a", {1, 1}}, {"b", {2}}})), false);
  EXPECT_EQ(match(outputs({{"z", {1}}})), std::nullopt);
}

}  // namespace
}  // namespace ort_runner::test
