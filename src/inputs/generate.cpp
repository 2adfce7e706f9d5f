#include "inputs/generate.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <random>

#include "core/hash.hpp"

namespace ort_runner {
namespace {

// The standard fixes this engine's output but not that of its distributions, so none is used.
using Random = std::mt19937_64;

// The bit pattern of a value that the type holds exactly, and not as a subnormal.
std::uint64_t float_bits(ElementType type, double value) {
  if (type == ElementType::kFloat64) return std::bit_cast<std::uint64_t>(value);
  const auto single = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type == ElementType::kFloat32 || single == 0) return single;
  if (type == ElementType::kBfloat16) return single >> 16;
  constexpr std::uint32_t kBiasDifference = (127 - 15) << 10;
  return (single >> 13) - kBiasDifference;
}

int significant_bits(ElementType type) {
  switch (type) {
    case ElementType::kFloat64: return 53;
    case ElementType::kFloat32: return 24;
    case ElementType::kFloat16: return 11;
    default: return 8;
  }
}

template <class Element, class Next>
void fill_as(std::span<char> bytes, Next& next_bits) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Element)) {
    const auto element = static_cast<Element>(next_bits());
    std::memcpy(&bytes[at], &element, sizeof element);
  }
}

template <class Next>
void fill(Tensor& tensor, Next next_bits) {
  switch (element_bits(tensor.type())) {
    case 8: return fill_as<std::uint8_t>(tensor.bytes(), next_bits);
    case 16: return fill_as<std::uint16_t>(tensor.bytes(), next_bits);
    case 32: return fill_as<std::uint32_t>(tensor.bytes(), next_bits);
    default: return fill_as<std::uint64_t>(tensor.bytes(), next_bits);
  }
}

}  // namespace

std::int64_t largest_integer(ElementType type) {
  if (type == ElementType::kBool) return 1;
  const int bits = element_bits(type) - (element_kind(type) == ElementKind::kSigned ? 1 : 0);
  return std::numeric_limits<std::int64_t>::max() >> std::max(63 - bits, 0);
}

Tensor generate(const InputRecipe& recipe) {
  Tensor tensor(recipe.type, recipe.shape);
  const bool is_float = element_kind(recipe.type) == ElementKind::kFloat;
  Random random(seed_for_name(recipe.seed, recipe.name));
  if (recipe.fill != Fill::kRandom) {
    const unsigned value = recipe.fill == Fill::kOnes ? 1 : 0;
    const std::uint64_t bits = is_float ? float_bits(recipe.type, value) : value;
    fill(tensor, [&] { return bits; });
  } else if (is_float) {
    // Multiples of 2^-bits need no rounding, so none of them becomes 1.
    const int bits = significant_bits(recipe.type);
    const double step = 1 / static_cast<double>(std::uint64_t{1} << bits);
    fill(tensor, [&] {
      const auto steps = static_cast<std::int64_t>(random() >> (64 - bits));
      return float_bits(recipe.type, static_cast<double>(steps) * step);
    });
  } else {
    const std::uint64_t choices = static_cast<std::uint64_t>(recipe.int_max) + 1;
    fill(tensor, [&] { return random() % choices; });
  }
  return tensor;
}

}  // namespace ort_runner
