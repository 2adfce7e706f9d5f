#include "cli/values.hpp"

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
  if (equals == std::string_view::npos || equals == 0) {
    throw bad_input("expected a name, '=' and a value");
  }
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

// The number at the start, if it is finite and not negative, and the rest of the text.
std::pair<std::optional<double>, std::string> split_number(std::string_view text) {
  const std::string word(text);
  char* end = nullptr;
  const double number = std::strtod(word.c_str(), &end);
  const bool is_good = end != word.c_str() && std::isfinite(number) && number >= 0;
  return {is_good ? std::optional(number) : std::nullopt, std::string(trim(end))};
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
  const auto [number, rest] = split_number(text);
  const auto unit = kUnits.find(rest);
  if (number && unit != kUnits.end() && *number * unit->second <= kMostSeconds) {
    return *number * unit->second;
  }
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

double parse_tolerance(std::string_view text) {
  const auto [number, rest] = split_number(text);
  if (!number || !rest.empty()) throw bad_input("expected a number such as 0.001 or 1e-3");
  return *number;
}

CpuSet parse_cpus(std::string_view text, const std::vector<CpuSet>& clusters) {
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
    const int first = parse_whole(ends.front(), 0, kMostCpus);
    const int last = parse_whole(ends.back(), first, kMostCpus);
    for (int cpu = first; cpu <= last; ++cpu) chosen.insert(cpu);
    if (ends.size() > 2) throw bad_input("expected CPUs such as 0,4-7");
  }
  if (!std::ranges::includes(allowed, chosen)) {
    throw bad_input("this process may use only the CPUs {}", all);
  }
  return {chosen.begin(), chosen.end()};
}

std::string parse_path(std::string_view text) {
  if (text.empty()) throw bad_input("expected a path");
  // A shell leaves the tilde alone in --flag=~/path.
  const char* home = std::getenv("HOME");
  if (text.starts_with("~/") && home != nullptr) return home + std::string(text.substr(1));
  return std::string(text);
}

}  // namespace ort_runner
