#include "core/hash.hpp"
#include "core/text.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

TEST(Text, PrintableEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1b[31m\n\xff"), R"(a\x1b[31m\n\xff)");
  EXPECT_EQ(printable("\xe2\x80\xae"), R"(\u202e)");  // NOLINT(misc-misleading-bidirectional)
  EXPECT_EQ(printable(R"(模型 "é" a\b)"), R"(模型 "é" a\b)");
  EXPECT_EQ(printable_lines("a\nb\r"), "a\nb\\r");
}

TEST(Text, ShellWordQuotesOnlyWhenNeeded) {
  EXPECT_EQ(shell_word("batch=1"), "batch=1");
  EXPECT_EQ(shell_word(""), "''");
  EXPECT_EQ(shell_word("it's $(x)"), R"('it'\''s $(x)')");
}

TEST(Text, NearestNamePrefersTyposAndAbbreviations) {
  const std::vector<std::string> names{"batch", "height", "sequence_length"};
  EXPECT_EQ(nearest_name("hieght", names), "height");
  EXPECT_EQ(nearest_name("BATCH", names), "batch");
  EXPECT_EQ(nearest_name("seq", names), "sequence_length");
  EXPECT_EQ(nearest_name("x", {}), std::nullopt);
}

TEST(Text, NumbersInNamesSortByValue) {
  Words names{"set10", "set2b", "set02", "a99999999999999999999999", "set2", "set", "a3"};
  std::ranges::sort(names, is_naturally_before);
  EXPECT_EQ(names,
            (Words{"a3", "a99999999999999999999999", "set", "set02", "set2", "set2b", "set10"}));
}

TEST(Text, SizesAndLongLists) {
  EXPECT_EQ(bytes_text(1023), "1023 B");
  EXPECT_EQ(bytes_text(3 << 19), "1.5 MiB");
  EXPECT_EQ(bytes_text(~std::uint64_t{0}), "16.0 EiB");
  EXPECT_THAT(list_text(std::vector<std::string>(15, "a")), testing::EndsWith("a and 3 more"));
}

TEST(Tensor, SizesNeverWrapAround) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 32;
  EXPECT_EQ(byte_size(ElementType::kFloat32, {}), 4);
  EXPECT_EQ(byte_size(ElementType::kFloat16, {2, 3}), 12);
  EXPECT_EQ(byte_size(ElementType::kFloat32, {0, 5}), 0);
  EXPECT_EQ(byte_size(ElementType::kUint8, {kHuge, kHuge}), std::nullopt);
  EXPECT_EQ(byte_size(ElementType::kUint8, {0, kHuge, kHuge}), std::nullopt);
  EXPECT_EQ(byte_size(ElementType::kFloat64, {kHuge, kHuge / 4}), std::nullopt);
  EXPECT_EQ(byte_size(ElementType::kUint8, {-1}), std::nullopt);
}

TEST(Tensor, IsAlignedForVectorKernels) {
  Tensor tensor(ElementType::kUint8, {3});
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(tensor.bytes().data()) % 64, 0);
}

TEST(Hash, IsThePublishedOneWhateverThePieces) {
  const auto content_hash = [](std::span<const char> bytes) {
    return content_hash_of_stream([&] { return std::exchange(bytes, {}); });
  };
  EXPECT_EQ(content_hash({}), "xxh128:99aa06d3014798d86001c324468d497f");
  const std::string text(1000, 'x');
  std::span<const char> rest(text);
  const auto pieces = [&] {
    const std::size_t size = std::min<std::size_t>(7, rest.size());
    return std::exchange(rest, rest.subspan(size)).first(size);
  };
  EXPECT_EQ(content_hash_of_stream(pieces), content_hash(text));
}

}  // namespace
}  // namespace ort_runner::test
