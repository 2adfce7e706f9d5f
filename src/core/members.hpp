#pragma once

#include <array>
#include <string>
#include <type_traits>
#include <utility>

// Members that carry a description, so that the one line that declares a setting or a report field
// is all that reading, writing and documenting it need.
namespace ort_runner {

template <int>
struct Line {};

// The line's number tells a struct's overloads apart, and keeps them in order.
inline constexpr int kMemberLines = 320;

// NOLINTBEGIN(bugprone-macro-parentheses): types and names take none
#define DESCRIBED_MEMBER(type, name, initial, ...)                               \
  type name = initial;                                                           \
  static void member(Line<__LINE__>, auto& self, auto& visit) {                  \
    static_assert(__LINE__ < kMemberLines, "split this file, or raise the end"); \
    visit(__VA_ARGS__, self.name);                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

template <class T, int kLine>
concept HasMemberAt = requires(T& self) { T::member(Line<kLine>(), self, self); };

template <class T>
inline constexpr auto kLinesWithMembers = []<int... kLines>(std::integer_sequence<int, kLines...>) {
  return std::array{HasMemberAt<T, kLines>...};
}(std::make_integer_sequence<int, kMemberLines>());

template <class T>
constexpr int member_line_from(int line) {
  while (line < kMemberLines && !kLinesWithMembers<std::remove_const_t<T>>.at(line)) ++line;
  return line;
}

template <class T>
concept Described = std::is_class_v<T> && member_line_from<T>(0) < kMemberLines;

// Calls `visit` with each description and its member.
template <Described T, int kLine = member_line_from<T>(0)>
void for_each_member(T& self, const auto& visit) {
  T::member(Line<kLine>(), self, visit);
  constexpr int kNext = member_line_from<T>(kLine + 1);
  if constexpr (kNext < kMemberLines) for_each_member<T, kNext>(self, visit);
}

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIsA<Template<Args...>, Template> = true;

// An enum whose names_of() lists its values' names.
template <class Enum>
std::string name_of(Enum value) {
  return std::string(names_of(value).at(static_cast<std::size_t>(value)));
}

struct FieldInfo {
  const char* key;  // empty for a struct whose fields stand among its owner's
  const char* meaning;
  bool is_left_out_if_null = false;
};

// A field of the report, with its line in the field guide. One that a released report lacks must
// be an optional, a Reading, a list or a map.
#define FIELD(type, name, meaning) DESCRIBED_MEMBER(type, name, {}, FieldInfo{#name, meaning})
#define FIELD_AS(type, name, key, meaning) DESCRIBED_MEMBER(type, name, {}, FieldInfo{key, meaning})
#define FIELD_IF_ANY(type, name, meaning) \
  DESCRIBED_MEMBER(std::optional<type>, name, {}, FieldInfo{#name, meaning, true})

}  // namespace ort_runner
