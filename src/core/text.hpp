#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ort_runner {

using Words = std::vector<std::string>;
using KeyValues = std::map<std::string, std::string>;
using AxisSizes = std::map<std::string, std::int64_t>;

// Makes text safe for a terminal: control characters, bidirectional overrides and bytes that are
// not UTF-8 become visible escapes.
std::string printable(std::string_view text);

// As printable(), but line breaks are kept.
std::string printable_lines(std::string_view text);

inline constexpr std::size_t kTerminalColumns = 80;

// In a terminal's columns. These three take printable text.
std::size_t display_width(std::string_view text);

// With "..." in place of its middle, if it is wider than `columns`.
std::string shortened(std::string_view text, std::size_t columns);

// Breaks lines to fit the terminal, at spaces where it can. The first line starts with `lead`, and
// the others are indented as far.
std::string wrap(std::string_view lead, std::string_view text);

// The text as one word of a POSIX shell command.
std::string shell_word(std::string_view text);

// With slashes for a path from Windows, so that every system finds the same parts in it.
std::string with_slashes(std::string path);

// "512 B", "3.5 KiB", "64.1 MiB"
std::string bytes_text(std::uint64_t bytes);

// For what a process holds, which has this one unit everywhere: "1536.0 MiB", "under 0.1 MiB"
std::string memory_text(std::uint64_t bytes);

// A unit and precision that give a typical time three significant digits.
struct TimeUnit {
  explicit TimeUnit(double typical_ms) {
    if (typical_ms < 1) {
      name = "us";
      per_ms = 1000;
    } else if (typical_ms >= 1000) {
      name = "s";
      per_ms = 0.001;
    }
    decimals = typical_ms * per_ms < 10 ? 2 : 1;
  }

  std::string_view name = "ms";
  double per_ms = 1;
  int decimals = 2;
};

// "12.5 us", "3.10 ms", "1.25 s"
std::string time_text(double milliseconds);

// Two decimals, or more where those would read as 1.00 and the ratio is not.
std::string ratio_text(double ratio);

// "1 node", "2 nodes"
std::string count_text(std::uint64_t count, std::string_view noun);

// "a, b, c and 7 more"
std::string list_text(const std::vector<std::string>& items);

// The candidate with the fewest edits from `name`.
std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string>& candidates);

// The nearest of the candidates that `name` could be a slip for, or a short or a long form of.
std::optional<std::string> close_name(std::string_view name, Words candidates);

// `*` stands for any text, and `?` for one character.
bool fits_wildcards(std::string_view name, std::string_view pattern);

// An order in which "set2" comes before "set10".
bool is_naturally_before(std::string_view a, std::string_view b);

// Of ASCII letters only.
std::string lower_case(std::string_view text);

// "batch=1 seq=16"
std::string sizes_text(const AxisSizes& sizes);

std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
bool contains(std::string_view text, std::string_view part);

// The decimal digits at the start of the text, after any blanks.
std::optional<std::uint64_t> leading_number(std::string_view text);

}  // namespace ort_runner
