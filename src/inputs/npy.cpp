#include "inputs/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <map>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "model/parsed_model.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::uint32_t kLongestHeader = 1U << 20;

// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
class HeaderText {
 public:
  explicit HeaderText(std::string_view text) : rest_(text) {}

  bool skip(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!skip(token)) fail();
  }

  std::string_view string() {
    const char quote = skip("\"") ? '"' : '\'';
    if (quote == '\'') expect("'");
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) fail();
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  bool boolean() {
    if (skip("True")) return true;
    expect("False");
    return false;
  }

  Shape shape() {
    Shape sizes;
    for (expect("("); !skip(")"); skip(",")) {
      const auto size = leading_number(rest_);
      if (!size || *size > std::numeric_limits<std::int64_t>::max() || sizes.size() == kMaxRank) {
        fail();
      }
      sizes.push_back(static_cast<std::int64_t>(*size));
      rest_.remove_prefix(std::min(rest_.find_first_not_of("0123456789"), rest_.size()));
      skip("L");  // Python 2's long
    }
    return sizes;
  }

  [[noreturn]] static void fail() { throw Malformed("its .npy header is damaged"); }

 private:
  std::string_view rest_;
};

void read_descr(HeaderText& text, NpyHeader& header) {
  using enum ElementType;
  // numpy has no bfloat16 of its own; the ml_dtypes package saves one as two raw bytes.
  static const std::map<std::string_view, ElementType> kTypes{
      {"f2", kFloat16}, {"f4", kFloat32}, {"f8", kFloat64}, {"i1", kInt8},   {"i2", kInt16},
      {"i4", kInt32},   {"i8", kInt64},   {"u1", kUint8},   {"u2", kUint16}, {"u4", kUint32},
      {"u8", kUint64},  {"b1", kBool},    {"V2", kBfloat16}};
  if (text.skip("[")) throw Malformed("it is a structured array, not a plain one");
  std::string_view code = text.string();
  header.descr = code;
  header.big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code.starts_with('O')) {
    throw Malformed("it holds pickled Python objects, which are never loaded");
  }
  const auto found = kTypes.find(code);
  header.type = found == kTypes.end() ? kUndefined : found->second;
}

NpyHeader parse_header(std::string_view literal) {
  HeaderText text(literal);
  NpyHeader header;
  std::set<std::string_view> keys;
  for (text.expect("{"); !text.skip("}"); text.skip(",")) {
    const std::string_view key = text.string();
    text.expect(":");
    keys.insert(key);
    if (key == "descr") {
      read_descr(text, header);
    } else if (key == "fortran_order") {
      header.fortran_order = text.boolean();
    } else if (key == "shape") {
      header.shape = text.shape();
    } else {
      HeaderText::fail();
    }
  }
  if (keys.size() != 3) HeaderText::fail();
  return header;
}

std::string read_string(const ReadBytes& read, std::size_t size) {
  std::string bytes(size, '\0');
  read(bytes);
  return bytes;
}

// The file's first axis varies fastest, so each element is sent to its row-major place.
void read_fortran_order(const ReadBytes& read, Tensor& tensor, std::size_t width) {
  const Shape& shape = tensor.shape();
  std::vector<std::size_t> strides(shape.size(), width);
  for (std::size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * static_cast<std::size_t>(shape[axis - 1]);
  }
  Shape index(shape.size(), 0);
  std::size_t place = 0;
  constexpr std::size_t kPieceSize = std::size_t{64} * 1024;
  for (std::size_t left = tensor.bytes().size(); left > 0; left -= std::min(left, kPieceSize)) {
    const std::string piece = read_string(read, std::min(left, kPieceSize));
    for (std::size_t at = 0; at < piece.size(); at += width) {
      piece.copy(&tensor.bytes()[place], width, at);
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        place += strides[axis];
        if (++index[axis] < shape[axis]) break;
        place -= strides[axis] * static_cast<std::size_t>(std::exchange(index[axis], 0));
      }
    }
  }
}

}  // namespace

NpyHeader read_npy_header(const ReadBytes& read, std::uint64_t file_size) {
  constexpr std::size_t kStartSize = kMagic.size() + 2;
  const std::string start = file_size < kStartSize ? "" : read_string(read, kStartSize);
  if (!start.starts_with(kMagic)) throw Malformed("it is not a .npy array");
  const int version = static_cast<unsigned char>(start[kMagic.size()]);
  if (version < 1 || version > 3) {
    throw Malformed(fmt::format("it has .npy format version {}, not 1, 2 or 3", version));
  }
  const std::string length_bytes = read_string(read, version == 1 ? 2 : 4);
  const auto length = read_at<std::uint32_t>(length_bytes + std::string(2, '\0'), 0);
  if (length > kLongestHeader) HeaderText::fail();
  NpyHeader header = parse_header(read_string(read, length));

  const std::uint64_t data_size = file_size - kStartSize - length_bytes.size() - length;
  if (header.type != ElementType::kUndefined && byte_size(header.type, header.shape) != data_size) {
    throw Malformed(fmt::format("its header says {} {}, but {} bytes of data follow",
                                type_name(header.type), shape_text(header.shape), data_size));
  }
  return header;
}

Tensor read_npy_data(const ReadBytes& read, const NpyHeader& header) {
  if (header.type == ElementType::kUndefined) {
    throw Malformed(fmt::format("its type '{}' is not supported", header.descr));
  }
  Tensor tensor(header.type, header.shape);
  const std::span<char> bytes = tensor.bytes();
  const auto width = static_cast<std::size_t>(element_bits(header.type) / 8);
  if (header.fortran_order) {
    read_fortran_order(read, tensor, width);
  } else {
    read(bytes);
  }
  if (header.big_endian) {
    for (std::size_t at = 0; at < bytes.size(); at += width) {
      std::ranges::reverse(bytes.subspan(at, width));
    }
  }
  if (header.type == ElementType::kBool) {
    for (char& byte : bytes) byte = byte != 0 ? 1 : 0;
  }
  return tensor;
}

}  // namespace ort_runner
