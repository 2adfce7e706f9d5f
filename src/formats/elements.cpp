#include "formats/elements.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace ort_runner {
namespace {

using enum ElementType;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// A float of up to 16 bits. Magnitudes above `largest` are infinite or NaN.
struct SmallFloat {
  int mantissa_bits;
  int bias;
  std::uint64_t largest;
  bool has_infinity;
  bool minus_zero_is_nan;
};

SmallFloat small_float(ElementType type) {
  switch (type) {
    case kFloat16: return {10, 15, 0x7BFF, true, false};
    case kBfloat16: return {7, 127, 0x7F7F, true, false};
    case kFloat8E4M3Fn: return {3, 7, 0x7E, false, false};
    case kFloat8E4M3Fnuz: return {3, 8, 0x7F, false, true};
    case kFloat8E5M2: return {2, 15, 0x7B, true, false};
    case kFloat8E5M2Fnuz: return {2, 16, 0x7F, false, true};
    default: return {1, 1, 0x7, false, false};
  }
}

std::uint64_t sign_bit(ElementType type) {
  return std::uint64_t{1} << std::max(element_bits(type) - 1, 0);
}

double decode_float(ElementType type, std::uint64_t bits) {
  if (type == kFloat64) return std::bit_cast<double>(bits);
  if (type == kFloat32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == kFloat8E8M0) return bits == 0xFF ? kNan : std::ldexp(1, static_cast<int>(bits) - 127);
  const SmallFloat format = small_float(type);
  const std::uint64_t magnitude = bits & (sign_bit(type) - 1);
  const double sign = magnitude == bits ? 1 : -1;
  if (format.has_infinity && magnitude == format.largest + 1) {
    return sign * std::numeric_limits<double>::infinity();
  }
  if (magnitude > format.largest || (format.minus_zero_is_nan && bits == sign_bit(type))) {
    return kNan;
  }
  const int exponent = std::max(static_cast<int>(magnitude >> format.mantissa_bits), 1);
  const auto steps = magnitude - (static_cast<std::uint64_t>(exponent - 1) << format.mantissa_bits);
  return sign *
         std::ldexp(static_cast<double>(steps), exponent - format.bias - format.mantissa_bits);
}

// The value must be in the type's range.
std::uint64_t encode_float(ElementType type, double value) {
  if (type == kFloat64) return std::bit_cast<std::uint64_t>(value);
  if (type == kFloat32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type == kFloat8E8M0) return static_cast<std::uint64_t>(std::ilogb(value)) + 127;
  if (value == 0) return 0;
  const SmallFloat format = small_float(type);
  const int exponent = std::max(std::ilogb(value) + format.bias, 1);
  const auto steps = static_cast<std::uint64_t>(
      std::nearbyint(std::ldexp(std::abs(value), format.mantissa_bits + format.bias - exponent)));
  const auto magnitude = steps + (static_cast<std::uint64_t>(exponent - 1) << format.mantissa_bits);
  return value < 0 && magnitude != 0 ? magnitude | sign_bit(type) : magnitude;
}

}  // namespace

std::uint64_t bits_at(const Tensor& tensor, std::size_t index) {
  const auto width = static_cast<std::size_t>(element_bits(tensor.type()));
  if (width < 8) {
    const auto byte = static_cast<unsigned char>(tensor.bytes()[index / (8 / width)]);
    return (byte >> (index % (8 / width) * width)) & ((1U << width) - 1);
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, &tensor.bytes()[index * (width / 8)], std::min(width / 8, sizeof bits));
  return bits;
}

void set_bits(Tensor& tensor, std::size_t index, std::uint64_t bits) {
  const auto width = static_cast<std::size_t>(element_bits(tensor.type()));
  if (width >= 8) {
    std::memcpy(&tensor.bytes()[index * (width / 8)], &bits, std::min(width / 8, sizeof bits));
    return;
  }
  // Elements are set in order, so the bits above this one are not in use yet.
  char& byte = tensor.bytes()[index / (8 / width)];
  const std::size_t shift = index % (8 / width) * width;
  const unsigned below = shift == 0 ? 0 : static_cast<unsigned char>(byte);
  byte = static_cast<char>(below | ((bits & ((1U << width) - 1)) << shift));
}

void copy_elements(const Tensor& from, std::size_t first, Tensor& to, std::size_t place,
                   std::size_t count) {
  if (from.type() == ElementType::kString) {
    std::ranges::copy(from.strings().subspan(first, count), to.strings().subspan(place).begin());
  } else if (const auto width = static_cast<std::size_t>(element_bits(from.type()) / 8)) {
    std::ranges::copy(from.bytes().subspan(first * width, count * width),
                      to.bytes().subspan(place * width).begin());
  } else {
    for (std::size_t i = 0; i < count; ++i) set_bits(to, place + i, bits_at(from, first + i));
  }
}

double decode(ElementType type, std::uint64_t bits) {
  switch (element_kind(type)) {
    case ElementKind::kFloat: return decode_float(type, bits);
    case ElementKind::kSigned:
      return static_cast<double>(
          static_cast<std::int64_t>((bits ^ sign_bit(type)) - sign_bit(type)));
    default: return static_cast<double>(bits);
  }
}

std::uint64_t encode(ElementType type, double value) {
  value = std::clamp(is_nan(value) ? 0 : value, least_value(type), greatest_value(type));
  if (element_kind(type) == ElementKind::kFloat) return encode_float(type, value);
  return static_cast<std::uint64_t>(to_integer(std::nearbyint(value)));
}

std::uint64_t encode_or_keep_special(ElementType type, double value) {
  if (std::isfinite(value) || element_kind(type) != ElementKind::kFloat || element_bits(type) < 16)
    return encode(type, value);
  if (element_bits(type) > 16) return encode_float(type, value);
  if (is_nan(value)) return sign_bit(type) - 1;
  return (small_float(type).largest + 1) | (value < 0 ? sign_bit(type) : 0);
}

double least_value(ElementType type) {
  if (type == kFloat8E8M0) return decode(type, 0);
  if (element_kind(type) == ElementKind::kFloat) return -greatest_value(type);
  return element_kind(type) == ElementKind::kSigned ? -static_cast<double>(sign_bit(type)) : 0;
}

double greatest_value(ElementType type) {
  if (type == kFloat64) return std::numeric_limits<double>::max();
  if (type == kFloat32) return std::numeric_limits<float>::max();
  if (type == kFloat8E8M0) return decode(type, 0xFE);
  switch (element_kind(type)) {
    case ElementKind::kFloat: return decode(type, small_float(type).largest);
    case ElementKind::kSigned: return static_cast<double>(sign_bit(type) - 1);
    case ElementKind::kUnsigned: return (2 * static_cast<double>(sign_bit(type))) - 1;
    default: return 1;
  }
}

std::int64_t to_integer(double value) {
  constexpr double kLimit = 0x1p63;
  if (is_nan(value)) return 0;
  if (value >= kLimit) return std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>(std::max(value, -kLimit));
}

}  // namespace ort_runner
