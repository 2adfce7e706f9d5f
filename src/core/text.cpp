#include "core/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace ort_runner {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      const std::size_t cost = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j], cost);
    }
  }
  return row.back();
}

bool is_close(std::string_view typed, std::string_view known) {
  const auto dashed = [](std::string_view name) {
    std::string text =
        "-" + lower_case(name.substr(std::min(name.find_first_not_of('-'), name.size())));
    std::ranges::replace(text, '_', '-');
    return text;
  };
  const std::string a = dashed(typed);
  const std::string b = dashed(known);
  const std::size_t letters = a.size() - 1;
  if (letters < 3 || letters > (3 * b.size()) + 8) return false;
  const auto shared = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin()) - 1;
  const std::size_t edits = edit_distance(a, b);
  return contains(b, a) || contains(a + "-", b + "-") || a.starts_with(b) ||
         (shared >= 4 && 3 * shared >= 2 * letters) ||
         edits <= std::max<std::size_t>(letters / 4, 1) ||
         (edits == 2 && std::ranges::is_permutation(a, b));
}

// Each run of digits becomes its length and itself, which sort as the number does.
std::string natural_key(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  std::string key;
  while (!text.empty()) {
    const std::size_t start = std::min(text.find_first_of(kDigits), text.size());
    const std::size_t end = std::min(text.find_first_not_of(kDigits, start), text.size());
    const std::size_t first = std::min(text.find_first_not_of('0', start), end);
    key += text.substr(0, start);
    if (end > start) key += fmt::format("{:04}{}", end - first, text.substr(first, end - first));
    text.remove_prefix(end);
  }
  return key;
}

// fmt escapes these too, but they only part or join what is seen: the spaces of Unicode, and the
// joiners that Persian, Indic scripts and emoji need.
constexpr auto kSpacesAndJoiners = std::to_array<std::string_view>(
    {"\u00A0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
     "\u2007", "\u2008", "\u2009", "\u200A", "\u200C", "\u200D", "\u202F", "\u205F", "\u2060",
     "\u3000"});

std::size_t space_or_joiner_at(std::string_view text) {
  if (static_cast<unsigned char>(text.front()) < 0x80) return 0;
  for (const std::string_view one : kSpacesAndJoiners) {
    if (text.starts_with(one)) return one.size();
  }
  return 0;
}

std::string with_visible_escapes(std::string_view text) {
  // fmt's debug form does the escaping; quotes and backslashes are harmless, so they are put back.
  const std::string quoted = fmt::format("{:?}", text);
  std::string result;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '\\' || quoted[i + 1] == '"')) ++i;
    result += quoted[i];
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t kept = space_or_joiner_at(text.substr(at));
    if (kept == 0) {
      ++at;
      continue;
    }
    result.append(with_visible_escapes(text.substr(0, at))).append(text.substr(at, kept));
    text.remove_prefix(std::exchange(at, 0) + kept);
  }
  return result + with_visible_escapes(text);
}

std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::size_t display_width(std::string_view text) {
  // fmt knows which characters are wide, and shows it by how much it pads.
  return (2 * text.size()) - fmt::formatted_size("{:{}}", text, text.size());
}

std::string shortened(std::string_view text, std::size_t columns) {
  if (display_width(text) <= columns) return std::string(text);
  const std::string start = fmt::format("{:.{}}", text, (columns - 3) / 2);
  // No character takes more columns than it has bytes.
  std::size_t rest = text.size() - (columns - 3 - display_width(start));
  while (rest < text.size() && (static_cast<unsigned char>(text[rest]) & 0xC0) == 0x80) ++rest;
  return fmt::format("{}...{}", start, text.substr(rest));
}

std::string wrap(std::string_view lead, std::string_view text) {
  const std::size_t indent = display_width(lead);
  const std::size_t room = kTerminalColumns - std::min(indent, kTerminalColumns / 2);
  std::string result(lead);
  std::size_t used = 0;
  for (std::string_view word : split(text, ' ')) {
    for (bool is_first = true; is_first || !word.empty(); is_first = false) {
      const std::string piece = fmt::format("{:.{}}", word, room);
      const std::size_t width = display_width(piece);
      if (used > 0 && (!is_first || used + 1 + width > room)) {
        result.append("\n").append(indent, ' ');
        used = 0;
      } else if (used > 0) {
        result += ' ';
        ++used;
      }
      result += piece;
      used += width;
      word.remove_prefix(piece.size());
    }
  }
  return result + '\n';
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-./=:,+@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return fmt::format("'{}'", fmt::join(split(text, '\''), R"('\'')"));
}

std::string with_slashes(std::string path) {
  if (!path.starts_with('/')) std::ranges::replace(path, '\\', '/');
  return path;
}

bool fits_wildcards(std::string_view name, std::string_view pattern) {
  // By each length of the name's start: whether the pattern so far can stand for it.
  std::vector<bool> fits(name.size() + 1);
  fits[0] = true;
  const auto is_inside_a_character = [&](std::size_t at) {
    return at < name.size() && (static_cast<unsigned char>(name[at]) & 0xC0U) == 0x80U;
  };
  for (const char c : pattern) {
    std::vector<bool> next(fits.size());
    next[0] = c == '*' && fits[0];
    for (std::size_t i = 1, character = 0; i < fits.size(); ++i) {
      if (c == '*') {
        next[i] = fits[i] || next[i - 1];
      } else if (c != '?') {
        next[i] = fits[i - 1] && c == name[i - 1];
      } else if (!is_inside_a_character(i)) {
        next[i] = fits[std::exchange(character, i)];
      }
    }
    fits = std::move(next);
  }
  return fits.back();
}

std::string bytes_text(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  while (value >= 1024) {
    value /= 1024;
    ++unit;
  }
  return fmt::format("{:.1f} {}", value, kUnits.at(unit));
}

std::string memory_text(std::uint64_t bytes) {
  const double size = static_cast<double>(bytes) / (1 << 20);
  return size < 0.05 ? "under 0.1 MiB" : fmt::format("{:.1f} MiB", size);
}

std::string time_text(double milliseconds) {
  const TimeUnit unit(milliseconds);
  return fmt::format("{:.{}f} {}", milliseconds * unit.per_ms, unit.decimals, unit.name);
}

std::string ratio_text(double ratio) {
  return fmt::format("{:.{}f}", ratio, ratio != 1 && std::abs(ratio - 1) < 0.005 ? 3 : 2);
}

std::string count_text(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string list_text(const std::vector<std::string>& items) {
  constexpr std::size_t kMostShown = 12;
  if (items.empty()) return "none";
  const auto shown = std::span(items).first(std::min(items.size(), kMostShown));
  std::string text = fmt::format("{}", fmt::join(shown, ", "));
  if (items.size() > shown.size()) text += fmt::format(" and {} more", items.size() - shown.size());
  return text;
}

std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string>& candidates) {
  // Bounds the cost of each comparison.
  constexpr std::size_t kLongest = 256;
  const auto cost = [&](std::string_view candidate) {
    // An abbreviation, such as "seq" for "sequence_length", is nearer than its edits suggest.
    return std::pair(!contains(candidate, name),
                     edit_distance(name.substr(0, kLongest), candidate.substr(0, kLongest)));
  };
  if (candidates.empty()) return std::nullopt;
  return *std::ranges::min_element(candidates, {}, cost);
}

std::optional<std::string> close_name(std::string_view name, Words candidates) {
  std::erase_if(candidates, [&](const std::string& known) { return !is_close(name, known); });
  return nearest_name(name, candidates);
}

bool is_naturally_before(std::string_view a, std::string_view b) {
  return std::pair(natural_key(a), a) < std::pair(natural_key(b), b);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string sizes_text(const std::map<std::string, std::int64_t>& sizes) {
  std::string text;
  for (const auto& [axis, size] : sizes) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", axis, size);
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks(" \t\r\n\0", 5);
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::optional<std::uint64_t> leading_number(std::string_view text) {
  text = trim(text);
  std::uint64_t value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  return result.ec == std::errc() ? std::optional(value) : std::nullopt;
}

}  // namespace ort_runner
