#include "cli/values.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr double kMostSeconds = 30 * 24 * 3600;

// Always decimal: "010" is ten.
template <class T>
T parse_whole(std::string_view text, T least, T most) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  T value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || value < least || value > most) {
    throw bad_input("expected a whole number from {} to {}, in plain digits", least, most);
  }
  return value;
}

std::pair<std::string, std::string> split_at(std::string_view text, std::size_t equals) {
  if (equals == std::string_view::npos || equals == 0) {
    throw bad_input("expected a name, '=' and a value");
  }
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

}  // namespace

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  return parse_whole(text, least, most);
}

std::uint64_t parse_seed(std::string_view text) {
  return parse_whole<std::uint64_t>(text, 0, std::numeric_limits<std::uint64_t>::max());
}

double parse_seconds(std::string_view text) {
  static const std::map<std::string_view, double> kUnits{{"", 1},   {"s", 1},    {"ms", 0.001},
                                                         {"m", 60}, {"min", 60}, {"h", 3600}};
  const std::string word(text);
  char* end = nullptr;
  const double number = std::strtod(word.c_str(), &end);
  const auto unit = kUnits.find(trim(end));
  const bool is_read = end != word.c_str() && unit != kUnits.end();
  const double seconds = is_read ? number * unit->second : -1;
  if (seconds >= 0 && seconds <= kMostSeconds) return seconds;
  throw bad_input("expected seconds, up to 30 days, such as 2.5, 500ms or 3min");
}

Shape parse_shape(std::string_view text) {
  std::string sizes = lower_case(text);
  std::erase_if(sizes, [](char c) { return contains("[]()", std::string_view(&c, 1)); });
  if (trim(sizes).empty() || sizes == "scalar") return {};
  for (std::size_t at = 0; (at = sizes.find("×")) != std::string::npos;) {
    sizes.replace(at, std::string_view("×").size(), "x");
  }
  if (sizes.ends_with(',')) sizes.pop_back();  // as Python prints (5,)
  std::ranges::replace(sizes, ',', 'x');
  Shape shape;
  try {
    for (const std::string_view size : split(sizes, 'x')) {
      shape.push_back(parse_integer(size, 0, std::numeric_limits<std::int64_t>::max()));
    }
  } catch (const Error&) {
    throw bad_input("expected sizes such as 1x3x224x224, or 'scalar'");
  }
  return shape;
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, lower_case(trim(text)));
  if (found == choices.end()) throw bad_input("expected one of {}", fmt::join(choices, ", "));
  return static_cast<std::size_t>(found - choices.begin());
}

std::pair<std::string, std::string> parse_named(std::string_view text) {
  return split_at(text, text.rfind('='));
}

std::pair<std::string, std::string> parse_key_value(std::string_view text) {
  return split_at(text, text.find('='));
}

std::string parse_path(std::string_view text) {
  if (text.empty()) throw bad_input("expected a path");
  // A shell leaves the tilde alone in --flag=~/path.
  const char* home = std::getenv("HOME");
  if (text.starts_with("~/") && home != nullptr) return home + std::string(text.substr(1));
  return std::string(text);
}

}  // namespace ort_runner
