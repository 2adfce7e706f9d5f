#include "inputs/data/generate.hpp"

#include <set>

#include "inputs/data/data_source.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

using enum ElementType;

// These bytes are a promise: every platform and every release must give them for this seed.
TEST(Generate, ASeedFixesTheBytes) {
  const auto hash = [](ElementType type) {
    return content_hash_of(
        generate_input({.name = "x", .type = type, .shape = {100}, .seed = 42, .int_max = 15}));
  };
  EXPECT_EQ(hash(kFloat32), "xxh128:64651b47192646f2f84f211ecbe97bfc");
  EXPECT_EQ(hash(kFloat16), "xxh128:1688ebaedfd0c6f556d53aa6f92f141e");
  EXPECT_EQ(hash(kInt64), "xxh128:faf52c339d03c2388cd58527d245e183");
}

TEST(Generate, FloatsSpreadOverTheUnitInterval) {
  const auto [least, most] =
      std::ranges::minmax(elements<float>(generate({"x", kFloat32, {5000}})));
  EXPECT_TRUE(least >= 0 && least < 0.01) << least;
  EXPECT_TRUE(most > 0.99 && most < 1) << most;
  // Positive floats are ordered like their bits, and 1.0 is the next value after each of these.
  EXPECT_EQ(std::ranges::max(elements<std::uint16_t>(generate({"x", kFloat16, {50000}}))), 0x3BFF);
  EXPECT_EQ(std::ranges::max(elements<std::uint16_t>(generate({"x", kBfloat16, {5000}}))), 0x3F7F);
}

TEST(Generate, IntegersCoverTheirRangeAndNoMore) {
  const auto values =
      elements<std::int8_t>(generate({.type = kInt8, .shape = {200}, .int_max = 2}));
  EXPECT_THAT(std::set(values.begin(), values.end()), ElementsAre(0, 1, 2));
  EXPECT_EQ(largest_integer(kInt8), 127);
  EXPECT_EQ(largest_integer(kUint32), 4294967295);
  EXPECT_EQ(largest_integer(kUint64), largest_integer(kInt64));
}

}  // namespace
}  // namespace ort_runner::test
