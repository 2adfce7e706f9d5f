#pragma once

#include <string>
#include <type_traits>
#include <utility>

// Members that carry a description, so that the one line that declares a setting or a report field
// is all that reading, writing and documenting it need.
namespace ort_runner {

// A member is known by its line's number. A Line converts to every earlier one, so overloading
// finds the nearest member at or before any line, at little cost to the compiler.
template <int kNumber>
struct Line : Line<kNumber - 1> {
  using Previous = Line<kNumber - 1>;
};
template <>
struct Line<0> {};

inline constexpr int kMemberLines = 320;
using LastLine = Line<kMemberLines>;

// NOLINTBEGIN(bugprone-macro-parentheses): types and names take none
#define DESCRIBED_MEMBER(type, name, initial, ...)                               \
  type name = initial;                                                           \
  static Line<__LINE__> member_up_to(Line<__LINE__> line) { return line; }       \
  static void member(Line<__LINE__>, auto& self, auto& visit) {                  \
    static_assert(__LINE__ < kMemberLines, "split this file, or raise the end"); \
    visit(__VA_ARGS__, self.name);                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

template <class T, class End = LastLine>
concept Described = requires { T::member_up_to(End()); };

// Calls `visit` with each description and its member, in the order of their lines.
template <Described T, class End = LastLine>
void for_each_member(T& self, const auto& visit) {
  using Last = decltype(T::member_up_to(End()));
  if constexpr (Described<T, typename Last::Previous>)
    for_each_member<T, typename Last::Previous>(self, visit);
  T::member(Last(), self, visit);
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
