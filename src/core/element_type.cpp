#include "core/element_type.hpp"

#include <fmt/format.h>

#include <array>
#include <string_view>

namespace ort_runner {
namespace {

struct Traits {
  std::string_view name;
  ElementKind kind;
  int bits;
};

using enum ElementKind;

// Indexed by the type's number.
constexpr auto kTraits = std::to_array<Traits>({
    {"undefined", kOther, 0},      {"float32", kFloat, 32},
    {"uint8", kUnsigned, 8},       {"int8", kSigned, 8},
    {"uint16", kUnsigned, 16},     {"int16", kSigned, 16},
    {"int32", kSigned, 32},        {"int64", kSigned, 64},
    {"string", kOther, 0},         {"bool", kBool, 8},
    {"float16", kFloat, 16},       {"float64", kFloat, 64},
    {"uint32", kUnsigned, 32},     {"uint64", kUnsigned, 64},
    {"complex64", kOther, 64},     {"complex128", kOther, 128},
    {"bfloat16", kFloat, 16},      {"float8e4m3fn", kFloat, 8},
    {"float8e4m3fnuz", kFloat, 8}, {"float8e5m2", kFloat, 8},
    {"float8e5m2fnuz", kFloat, 8}, {"uint4", kUnsigned, 4},
    {"int4", kSigned, 4},          {"float4e2m1", kFloat, 4},
    {"float8e8m0", kFloat, 8},     {"uint2", kUnsigned, 2},
    {"int2", kSigned, 2},
});

Traits traits(ElementType type) {
  const auto index = static_cast<std::size_t>(type);
  return index < kTraits.size() ? kTraits[index] : Traits{"", kOther, 0};
}

}  // namespace

std::string type_name(ElementType type) {
  const std::string_view name = traits(type).name;
  return name.empty() ? fmt::format("type{}", static_cast<int>(type)) : std::string(name);
}

ElementKind element_kind(ElementType type) { return traits(type).kind; }

int element_bits(ElementType type) { return traits(type).bits; }

}  // namespace ort_runner
