#include "formats/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <limits>
#include <map>
#include <set>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "formats/elements.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::uint32_t kLongestHeader = 1U << 20;
constexpr std::uint32_t kLongestString = 1U << 24;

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

const std::map<std::string_view, ElementType>& types_by_code() {
  using enum ElementType;
  // numpy has no bfloat16 of its own; the ml_dtypes package saves one as two raw bytes.
  static const std::map<std::string_view, ElementType> kTypes{
      {"f2", kFloat16}, {"f4", kFloat32}, {"f8", kFloat64}, {"i1", kInt8},   {"i2", kInt16},
      {"i4", kInt32},   {"i8", kInt64},   {"u1", kUint8},   {"u2", kUint16}, {"u4", kUint32},
      {"u8", kUint64},  {"b1", kBool},    {"V2", kBfloat16}};
  return kTypes;
}

// The size in the file of one element of a type that is not a string.
std::size_t item_size_of(ElementType type) {
  return static_cast<std::size_t>(std::max(element_bits(type), 8) / 8);
}

void read_descr(HeaderText& text, NpyHeader& header) {
  if (text.skip("[")) throw Malformed("it is a structured array, not a plain one");
  std::string_view code = text.string();
  header.descr = code;
  header.big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code.starts_with('O')) {
    throw Malformed(
        "it holds pickled Python objects, which are never loaded; array.astype(str) makes plain "
        "strings of them");
  }
  if (const auto found = types_by_code().find(code); found != types_by_code().end()) {
    header.type = found->second;
  }
  header.item_size = item_size_of(header.type);
  header.is_raw_byte = code == "V1" || code == "f1";
  header.is_unicode = code.starts_with('U');
  if (header.is_unicode || code.starts_with('S')) {
    const std::uint64_t length = leading_number(code.substr(1)).value_or(0);
    if (length == 0 || length > kLongestString) HeaderText::fail();
    header.type = ElementType::kString;
    header.item_size = static_cast<std::size_t>(length) * (header.is_unicode ? 4 : 1);
  }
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
void read_fortran_order(const ReadBytes& read, const Shape& shape, std::size_t width,
                        std::span<char> bytes) {
  std::vector<std::size_t> strides(shape.size(), width);
  for (std::size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * static_cast<std::size_t>(shape[axis - 1]);
  }
  Shape index(shape.size(), 0);
  std::size_t place = 0;
  const std::size_t piece_size = ((std::size_t{64} * 1024 / width) + 1) * width;
  for (std::size_t left = bytes.size(); left > 0; left -= std::min(left, piece_size)) {
    const std::string piece = read_string(read, std::min(left, piece_size));
    for (std::size_t at = 0; at < piece.size(); at += width) {
      piece.copy(&bytes[place], width, at);
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        place += strides[axis];
        if (++index[axis] < shape[axis]) break;
        place -= strides[axis] * static_cast<std::size_t>(std::exchange(index[axis], 0));
      }
    }
  }
}

void read_items(const ReadBytes& read, const NpyHeader& header, std::span<char> bytes) {
  if (header.fortran_order) {
    read_fortran_order(read, header.shape, header.item_size, bytes);
  } else {
    read(bytes);
  }
  if (!header.big_endian) return;
  const std::size_t width = header.is_unicode ? 4 : item_size_of(header.type);
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    std::ranges::reverse(bytes.subspan(at, width));
  }
}

// Items are padded with zeros. A path is the standard library's way between UTF-32 and UTF-8;
// libstdc++ refuses bad text with a system_error, and libc++ with a plain runtime_error.
std::string item_text(std::string_view item, bool is_unicode) {
  if (!is_unicode) return std::string(item.substr(0, item.find_last_not_of('\0') + 1));
  std::u32string text(item.size() / 4, 0);
  std::memcpy(text.data(), item.data(), item.size());
  text.resize(text.find_last_not_of(U'\0') + 1);
  try {
    return std::filesystem::path(text).string();
  } catch (const std::runtime_error&) {
    throw Malformed("a string is not valid Unicode");
  }
}

std::string header_bytes(std::string_view descr, const Shape& shape) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': (", descr);
  for (const std::int64_t size : shape) text += fmt::format("{}, ", size);
  text += "), }";
  const std::string start = fmt::format("{}\x01{}", kMagic, '\0');
  text.append(63 - ((start.size() + 2 + text.size()) % 64), ' ').append("\n");
  return start + static_cast<char>(text.size()) + static_cast<char>(text.size() >> 8) + text;
}

void write_strings(const Tensor& tensor, const std::function<void(std::string_view)>& write) {
  std::vector<std::u32string> items;
  std::size_t length = 1;
  for (const std::string& text : tensor.strings()) {
    try {
      items.push_back(std::filesystem::path(text).u32string());
    } catch (const std::runtime_error&) {
      throw Malformed("a string is not valid UTF-8");
    }
    length = std::max(length, items.back().size());
  }
  write(header_bytes(fmt::format("<U{}", length), tensor.shape()));
  for (std::u32string& item : items) {
    item.resize(length);
    write({reinterpret_cast<const char*>(item.data()), length * 4});
  }
}

}  // namespace

void NpyHeader::adopt(ElementType wanted) {
  if (is_raw_byte && wanted > ElementType::kBfloat16 && element_bits(wanted) > 0) type = wanted;
}

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

NpyHeader read_npy_header(const ReadBytes& read, std::uint64_t file_size) {
  constexpr std::size_t kStartSize = kMagic.size() + 2;
  const std::string start = file_size < kStartSize ? "" : read_string(read, kStartSize);
  if (!is_npy(start)) throw Malformed("it is not a .npy array");
  const int version = static_cast<unsigned char>(start[kMagic.size()]);
  if (version < 1 || version > 3) {
    throw Malformed(fmt::format("it has .npy format version {}, not 1, 2 or 3", version));
  }
  const std::string length_bytes = read_string(read, version == 1 ? 2 : 4);
  const auto length = read_at<std::uint32_t>(length_bytes + std::string(2, '\0'), 0);
  if (length > kLongestHeader) HeaderText::fail();
  NpyHeader header = parse_header(read_string(read, length));

  const std::uint64_t data_size = file_size - kStartSize - length_bytes.size() - length;
  const bool is_known = header.type != ElementType::kUndefined || header.is_raw_byte;
  if (is_known && (data_size % header.item_size != 0 ||
                   element_count(header.shape) != data_size / header.item_size)) {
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
  if (element_bits(header.type) >= 8) {
    read_items(read, header, tensor.bytes());
  } else {
    std::string items(tensor.count() * header.item_size, '\0');
    read_items(read, header, items);
    for (std::size_t i = 0; i < tensor.count(); ++i) {
      if (header.type == ElementType::kString) {
        const auto item = slice(items, i * header.item_size, header.item_size);
        tensor.strings()[i] = item_text(item, header.is_unicode);
      } else {
        set_bits(tensor, i, static_cast<unsigned char>(items[i]));
      }
    }
  }
  if (header.type == ElementType::kBool) {
    for (char& byte : tensor.bytes()) byte = byte != 0 ? 1 : 0;
  }
  return tensor;
}

std::string npy_header(ElementType type, const Shape& shape) {
  std::string code = fmt::format("V{}", item_size_of(type));
  for (const auto& [known, its_type] : types_by_code()) {
    if (its_type == type) code = known;
  }
  return header_bytes("<" + code, shape);
}

void write_npy(const Tensor& tensor, const std::function<void(std::string_view)>& write) {
  if (tensor.type() == ElementType::kString) return write_strings(tensor, write);
  write(npy_header(tensor.type(), tensor.shape()));
  if (element_bits(tensor.type()) >= 8) {
    return write({tensor.bytes().data(), tensor.bytes().size()});
  }
  std::string items(tensor.count(), '\0');
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = static_cast<char>(bits_at(tensor, i));
  write(items);
}

}  // namespace ort_runner
