#include "spec/values.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/system.hpp"

namespace ort_runner {
namespace {

constexpr double kMostSeconds = 30 * 24 * 3600;
constexpr int kMostCpus = 1023;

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
  const std::string_view name = trim(text.substr(0, equals));
  if (equals == std::string_view::npos || name.empty()) {
    throw bad_input("expected a name, '=' and a value");
  }
  const std::string_view value = text.substr(equals + 1);
  return {std::string(name), std::string(text[equals - 1] == ' ' ? trim(value) : value)};
}

// The number at the start, if it is finite and not negative, and the rest of the text.
std::pair<std::optional<double>, std::string> split_number(std::string_view text) {
  const std::string word(text);
  char* end = nullptr;
  const double number = std::strtod(word.c_str(), &end);
  const bool is_good = end != word.c_str() && std::isfinite(number) && number >= 0;
  return {is_good ? std::optional(number) : std::nullopt, std::string(trim(end))};
}

// In the unit whose factor is 1. A unit's case does not matter.
std::optional<double> with_unit(std::string_view text,
                                const std::map<std::string_view, double>& units) {
  const auto [number, rest] = split_number(text);
  const auto unit = units.find(lower_case(rest));
  return number && unit != units.end() ? std::optional(*number * unit->second) : std::nullopt;
}

}  // namespace

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  return parse_whole(text, least, most);
}

std::uint64_t parse_seed(std::string_view text) {
  return parse_whole<std::uint64_t>(text, 0, std::numeric_limits<std::uint64_t>::max());
}

double parse_seconds(std::string_view text) {
  const auto seconds = with_unit(
      text, {{"", 1}, {"s", 1}, {"sec", 1}, {"ms", 0.001}, {"m", 60}, {"min", 60}, {"h", 3600}});
  if (seconds && *seconds <= kMostSeconds) return *seconds;
  throw bad_input("expected seconds, up to 30 days, such as 2.5, 500ms or 3min");
}

double parse_milliseconds(std::string_view text) {
  const auto ms = with_unit(
      text,
      {{"ns", 1e-6}, {"us", 1e-3}, {"\u00b5s", 1e-3}, {"\u03bcs", 1e-3}, {"ms", 1}, {"s", 1e3}});
  if (ms > 0 && ms <= kMostSeconds * 1000) return *ms;
  throw bad_input("expected a time above 0 with its unit, such as 500us, 20ms or 1.5s");
}

std::uint64_t parse_bytes(std::string_view text) {
  const auto bytes = with_unit(text, {{"b", 1},
                                      {"kb", 1e3},
                                      {"mb", 1e6},
                                      {"gb", 1e9},
                                      {"kib", 0x1p10},
                                      {"mib", 0x1p20},
                                      {"gib", 0x1p30},
                                      {"ki", 0x1p10},
                                      {"mi", 0x1p20},
                                      {"gi", 0x1p30}});
  if (bytes >= 1 && bytes < 0x1p53) return static_cast<std::uint64_t>(*bytes);
  throw bad_input("expected a size above 0 with its unit, such as 64MiB, 1.5GiB or 100MB");
}

double parse_rate(std::string_view text) {
  const auto hz = with_unit(text, {{"", 1}, {"hz", 1}, {"fps", 1}, {"khz", 1e3}});
  if (hz >= 0.001 && hz <= 1e6) return *hz;
  throw bad_input("expected inferences a second, from 0.001 to 1000000, such as 30 or 29.97Hz");
}

void refuse_thousands(std::string_view list) {
  const auto items = split(list, ',');
  for (const std::string_view item : std::span(items).subspan(1)) {
    if (item.size() == 3 && item.starts_with('0') &&
        item.find_first_not_of("0123456789") == std::string_view::npos) {
      throw bad_input("a comma separates sizes, so write thousands without one");
    }
  }
}

Words split_entries(std::string_view text) {
  Words entries;
  const std::size_t last_sign = text.rfind('=');
  for (const std::string_view piece : split(text, ',')) {
    // A name can hold commas too, as "Max(1,n)" does.
    const bool is_named =
        contains(piece, "=") ||
        (!leading_number(piece) && std::cmp_less(piece.data() - text.data(), last_sign));
    if (entries.empty() || (is_named && contains(entries.back(), "="))) {
      entries.emplace_back(piece);
    } else {
      entries.back().append(",").append(piece);
    }
  }
  return entries;
}

std::vector<std::int64_t> parse_sizes(std::string_view text) {
  refuse_thousands(text);
  std::vector<std::int64_t> sizes;
  for (const std::string_view size : split(text, ',')) {
    sizes.push_back(parse_integer(size, 0, std::numeric_limits<std::int64_t>::max()));
  }
  return sizes;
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
  static const std::map<std::string, std::string_view> kOtherNames{
      {"md", "markdown"}, {"htm", "html"}, {"text", "human"}, {"txt", "human"}};
  const std::string word = lower_case(trim(text));
  auto found = std::ranges::find(choices, word);
  if (found == choices.end() && kOtherNames.contains(word)) {
    found = std::ranges::find(choices, kOtherNames.at(word));
  }
  if (found == choices.end()) throw bad_input("expected one of {}", fmt::join(choices, ", "));
  return static_cast<std::size_t>(found - choices.begin());
}

std::pair<std::string, std::string> parse_named(std::string_view text) {
  return split_at(text, text.rfind('='));
}

std::pair<std::string, std::string> parse_key_value(std::string_view text) {
  return split_at(text, text.find('='));
}

double parse_percentage(std::string_view text) {
  const auto [number, rest] = split_number(text);
  if (number && rest.empty() && *number > 0 && *number < 1) {
    throw bad_input("write {:g}% or {:g}%, whichever you mean", *number * 100, *number);
  }
  if (!number || !(rest.empty() || rest == "%")) {
    throw bad_input("expected a percentage such as 5%");
  }
  return *number / 100;
}

double parse_decibels(std::string_view text) {
  const auto [number, rest] = split_number(text);
  if (!number || !(rest.empty() || lower_case(rest) == "db"))
    throw bad_input("expected decibels such as 20");
  return *number;
}

double parse_tolerance(std::string_view text) {
  const auto [number, rest] = split_number(text);
  if (!number || !rest.empty()) throw bad_input("expected a number such as 0.001 or 1e-3");
  return *number;
}

CpuSet parse_cpus(std::string_view typed, const std::vector<CpuSet>& clusters) {
  const std::string text = lower_case(trim(typed));
  std::set<int> allowed;
  for (const CpuSet& cluster : clusters) allowed.insert(cluster.begin(), cluster.end());
  const std::string all = cpu_set_text({allowed.begin(), allowed.end()});
  if (text == "big" || text == "little") {
    if (clusters.size() < 2) throw bad_input("the usable CPUs ({}) are all of one kind", all);
    for (const int cpu : clusters.front()) allowed.erase(cpu);
    return text == "little" ? clusters.front() : CpuSet(allowed.begin(), allowed.end());
  }
  std::set<int> chosen;
  for (const std::string_view range : split(text, ',')) {
    const auto ends = split(range, '-');
    if (ends.size() > 2 || range.find_first_not_of("0123456789- ") != std::string_view::npos) {
      throw bad_input("expected CPUs such as 0,4-7, or big or little");
    }
    const int first = parse_whole(ends.front(), 0, kMostCpus);
    const int last = parse_whole(ends.back(), first, kMostCpus);
    for (int cpu = first; cpu <= last; ++cpu) chosen.insert(cpu);
  }
  if (!std::ranges::includes(allowed, chosen)) {
    throw bad_input("this process may use only the CPUs {}", all);
  }
  return {chosen.begin(), chosen.end()};
}

std::string parse_path(std::string_view text) {
  if (text.empty()) throw bad_input("expected a path");
  // A shell leaves the tilde alone in --flag=~/path.
  const char* home = std::getenv(kThisSystem.home_variable);
  const bool is_in_home =
      text.starts_with("~/") || (!kThisSystem.has_posix_shell && text.starts_with("~\\"));
  if (is_in_home && home != nullptr) return home + std::string(text.substr(1));
  return std::string(text);
}

}  // namespace ort_runner
