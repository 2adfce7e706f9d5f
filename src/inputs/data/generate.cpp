#include "inputs/data/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "core/hash.hpp"
#include "formats/elements.hpp"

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

constexpr auto kWords = std::to_array<std::string_view>(
    {"the", "of", "and", "to", "in", "is", "that", "for", "it", "with", "as", "on"});

std::uint64_t integer_bits(ElementType type, std::int64_t value) {
  if (element_kind(type) == ElementKind::kFloat) return encode(type, static_cast<double>(value));
  return static_cast<std::uint64_t>(value);
}

std::int64_t draw_integer(const Domain& domain, std::size_t index, Random& random) {
  if (!domain.integers.empty()) return domain.integers[random() % domain.integers.size()];
  const auto low = static_cast<std::uint64_t>(to_integer(domain.low));
  const std::uint64_t choices = static_cast<std::uint64_t>(to_integer(domain.high)) - low + 1;
  if (domain.period > 0) return static_cast<std::int64_t>(low + (index % domain.period));
  return static_cast<std::int64_t>(choices == 0 ? random() : low + (random() % choices));
}

std::uint64_t draw_float(ElementType type, const Domain& domain, Random& random) {
  // Rounding to a narrow type can leave the range, and then another number is drawn.
  for (int attempt = 0; attempt < 64 && domain.low < domain.high; ++attempt) {
    const double share = std::ldexp(static_cast<double>(random() >> 11), -53);
    // An explicit fma, since compilers fuse on some processors only.
    const auto bits =
        encode(type, std::fma(share, domain.high, std::fma(-share, domain.low, domain.low)));
    if (const double held = decode(type, bits); held >= domain.low && held < domain.high) {
      return bits;
    }
  }
  return encode(type, domain.low);
}

std::string draw_word(const Domain& domain, std::size_t index, Random& random) {
  if (!domain.words.empty()) return domain.words[random() % domain.words.size()];
  if (std::isfinite(domain.low)) return std::to_string(draw_integer(domain, index, random));
  return std::string(kWords.at(random() % kWords.size()));
}

void fill_by_pattern(Tensor& tensor, const ValuePattern& pattern, Random& random) {
  const ElementType type = tensor.type();
  const bool is_float = element_kind(type) == ElementKind::kFloat;
  for (std::size_t i = 0; i < tensor.count(); ++i) {
    const Domain& domain = pattern.domains[i / pattern.stride % pattern.domains.size()];
    if (type == ElementType::kString) {
      tensor.strings()[i] = draw_word(domain, i, random);
    } else if (is_float && !domain.whole && domain.integers.empty()) {
      set_bits(tensor, i, draw_float(type, domain, random));
    } else {
      set_bits(tensor, i, integer_bits(type, draw_integer(domain, i, random)));
    }
  }
}

// What `fill` and `int_max` mean for the types that have no fast path.
Domain plain_domain(const InputRecipe& recipe) {
  const double value = recipe.fill == Fill::kOnes ? 1 : 0;
  if (recipe.fill != Fill::kRandom) return {value, value};
  if (recipe.type == ElementType::kString) return {};
  const bool is_float = element_kind(recipe.type) == ElementKind::kFloat;
  return {0, is_float ? 1 : static_cast<double>(recipe.int_max)};
}

// Each key once.
Tensor map_keys(const InputRecipe& recipe) {
  Tensor keys(recipe.key_type, recipe.shape);
  const Domain& listed = recipe.values.domains.at(0);
  for (std::size_t i = 0; i < keys.count(); ++i) {
    if (recipe.key_type == ElementType::kString) {
      keys.strings()[i] = i < listed.words.size() ? listed.words[i] : std::to_string(i);
    } else {
      set_bits(keys, i,
               i < listed.integers.size() ? static_cast<std::uint64_t>(listed.integers[i]) : i);
    }
  }
  return keys;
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
  if (!recipe.values.domains.empty()) {
    fill_by_pattern(tensor, recipe.values, random);
  } else if (recipe.type == ElementType::kString || recipe.type > ElementType::kBfloat16) {
    fill_by_pattern(tensor, {{plain_domain(recipe)}}, random);
  } else if (recipe.fill != Fill::kRandom) {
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

NamedTensor generate_input(const InputRecipe& recipe) {
  const bool is_map = recipe.key_type != ElementType::kUndefined;
  NamedTensor input{recipe.name, is_map ? map_keys(recipe) : generate(recipe), recipe.container};
  InputRecipe part = recipe;
  if (is_map) {
    part.values.domains.erase(part.values.domains.begin());
    input.rest.push_back(generate(part));
  }
  for (std::int64_t i = 1; recipe.container == Container::kSequence && i < recipe.items; ++i) {
    part.name = fmt::format("{}/{}", recipe.name, i);
    input.rest.push_back(generate(part));
  }
  return input;
}

}  // namespace ort_runner
