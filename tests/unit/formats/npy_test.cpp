#include <fmt/ranges.h>

#include <numeric>

#include "fuzz/exercise.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

std::string npy(const std::string& header, const std::string& data, char version = 1) {
  const std::string length = bytes_of<std::uint32_t>(header.size()).substr(0, version == 1 ? 2 : 4);
  return std::string("\x93NUMPY") + version + '\0' + length + header + data;
}

std::string header_of(std::string_view descr, std::string_view shape, bool fortran = false) {
  return fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}  \n", descr,
                     fortran ? "True" : "False", shape);
}

// The row-major position of the element that a Fortran-ordered file holds at `position`.
std::int32_t row_major_position(std::int64_t position, const Shape& shape) {
  std::int64_t result = 0;
  for (const std::int64_t size : shape) {
    result = (result * size) + (position % size);
    position /= size;
  }
  return static_cast<std::int32_t>(result);
}

TEST(NpyProperty, EveryLayoutGivesTheSameTensor) {
  std::mt19937 random(5);
  for (unsigned round = 0; round < 400; ++round) {
    Shape shape(random() % 5);
    for (std::int64_t& size : shape) size = static_cast<std::int64_t>(random() % 5);
    const bool big_endian = (round & 1) != 0;
    const bool fortran = (round & 2) != 0;
    std::vector<std::int32_t> expected(element_count(shape).value());
    std::iota(expected.begin(), expected.end(), 0);
    std::string data;
    for (const std::int32_t position : expected) {
      std::string bytes = bytes_of(fortran ? row_major_position(position, shape) : position);
      if (big_endian) std::ranges::reverse(bytes);
      data += bytes;
    }
    const std::string sizes =
        fmt::format("{}{}", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    const Tensor tensor = parse_npy(npy(header_of(big_endian ? ">i4" : "<i4", sizes, fortran), data,
                                        static_cast<char>(1 + (round % 3))));
    EXPECT_EQ(tensor.shape(), shape);
    EXPECT_EQ(elements<std::int32_t>(tensor), expected) << round;
  }
}

TEST(NpyProperty, DamageIsRefusedOrAccountsForEveryByte) {
  std::mt19937 random(6);
  const std::string bytes = npy(header_of(">f8", "2, 3", true), std::string(48, 'x'));
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::string damaged = mutate(bytes, random);
    if (accepts(parse_npy, damaged)) {
      const std::size_t header_size = 10 + read_at<std::uint16_t>(damaged, 8);
      EXPECT_EQ(parse_npy(damaged).bytes().size(), damaged.size() - header_size);
    } else {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1500);
}

TEST(Npy, ReadsHeadersFromOtherWriters) {
  const std::string header = R"({"shape":(2L,1L),"fortran_order":False,"descr":"|b1"})";
  EXPECT_THAT(elements<char>(parse_npy(npy(header, std::string("\7\0", 2)))), ElementsAre(1, 0));
}

TEST(Npy, SaysWhyItRefuses) {
  const auto why = [](const std::string& bytes) { return error_of([&] { parse_npy(bytes); }); };
  EXPECT_THAT(why(npy(header_of("|O", "1,"), "")), HasSubstr("pickled"));
  EXPECT_THAT(why(npy("{'descr': [('a', '<f4')]}", "")), HasSubstr("structured"));
  EXPECT_THAT(why(npy(header_of("<f4", "2,"), "1234")), HasSubstr("4 bytes of data"));
  EXPECT_THAT(why(npy(header_of("<f4", "4294967296, 4294967296"), "")),
              HasSubstr("0 bytes of data"));
  EXPECT_THAT(why(npy(header_of("<f4", ""), "1234", 4)), HasSubstr("version 4"));
  EXPECT_THAT(why(npy(header_of("<U1", ""), "\xFF\xFF\xFF\x7F")), HasSubstr("not valid Unicode"));
}

}  // namespace
}  // namespace ort_runner::test
