#include "formats/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "core/bytes.hpp"

namespace ort_runner {

std::string from_utf16(std::string_view bytes) {
  std::u16string text(bytes.size() / 2, 0);
  std::memcpy(text.data(), bytes.data(), text.size() * 2);
  try {
    return std::filesystem::path(text).string();
  } catch (const std::runtime_error&) {
    throw Malformed("it is not valid UTF-16");
  }
}

std::string plain_text_of(std::string_view bytes) {
  std::string text =
      bytes.starts_with("\xFF\xFE") ? from_utf16(bytes.substr(2)) : std::string(bytes);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos) throw Malformed("it is not text");
  return text;
}

namespace {

constexpr char kNoSeparator = '\n';
constexpr std::size_t kRowsLookedAt = 100;

bool ends_line(char c) { return c == '\n' || c == '\r'; }

// Blanks divide cells where they stand beside a number, and not the words of a name.
bool has_number_at_an_end(const Words& cells) {
  return leading_number(cells.front()) || leading_number(cells.back());
}

}  // namespace

TextTable::TextTable(std::string_view bytes) : text_(bytes) {
  if (text_.starts_with("\xFF\xFE")) text_ = decoded_ = from_utf16(text_.substr(2));
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  if (text_.find('\0') != std::string_view::npos) throw Malformed("it is not text");
  separator_ = text_.starts_with("sep=") && text_.size() > 4 ? text_[4] : find_separator();
  rewind();
}

// The one that divides the most rows. A cell or a heading may hold any of the others.
char TextTable::find_separator() {
  char best = kNoSeparator;
  double best_share = 0;
  for (const char candidate : {'\t', ';', ',', '|', ' '}) {
    if (candidate == ' ' && best != kNoSeparator) break;
    separator_ = candidate;
    rewind();
    std::size_t rows = 0;
    std::size_t divided = 0;
    for (Words cells; rows < kRowsLookedAt && next(cells); ++rows)
      divided += cells.size() > 1 && (candidate != ' ' || has_number_at_an_end(cells)) ? 1 : 0;
    const double share =
        static_cast<double>(divided) / static_cast<double>(std::max<std::size_t>(rows, 1));
    if (share < 0.5 || share < best_share) continue;
    best = share == best_share ? likelier_separator(best, candidate) : candidate;
    best_share = share;
  }
  return best;
}

// Of two that divide as many rows.
char TextTable::likelier_separator(char first, char second) {
  const auto has_only = [](std::string_view cell, std::string_view letters) {
    return cell.find_first_not_of(letters) == std::string_view::npos;
  };
  const auto holds_in_all_rows = [&](char separator, const auto& holds) {
    separator_ = separator;
    rewind();
    Words cells;
    for (std::size_t rows = 0; rows < kRowsLookedAt && next(cells); ++rows)
      if (!holds(cells)) return false;
    return true;
  };
  // Blanks around a cell, a decimal comma and a list of numbers leave no doubt.
  const auto explains = [&](char separator, char other, std::string_view harmless) {
    return holds_in_all_rows(separator, [&](const Words& cells) {
      return std::ranges::all_of(cells, [&](const std::string& cell) {
        return !contains(cell, {&other, 1}) || has_only(cell, harmless);
      });
    });
  };
  if (explains(second, first, "")) return second;
  if (explains(first, second, "0123456789+-.,eE[]() ")) return first;
  const auto has_a_number = [&](const Words& cells) {
    return std::ranges::any_of(cells, [&](const std::string& cell) {
      return !cell.empty() && has_only(cell, "0123456789+-.");
    });
  };
  const bool by_first = holds_in_all_rows(first, has_a_number);
  if (by_first != holds_in_all_rows(second, has_a_number)) return by_first ? first : second;
  const auto name = [](char c) { return c == '\t' ? "a tab" : fmt::format("'{}'", c); };
  throw Malformed(
      fmt::format("both {} and {} could divide its cells, and no heading shows which does",
                  name(first), name(second)));
}

void TextTable::rewind() {
  rest_ = text_;
  line_ = lines_read_ = 0;
}

// A quote counts only around a whole cell. Elsewhere it is an inch sign or a part of the text.
std::optional<std::string> TextTable::read_quoted() {
  const std::string_view blanks = separator_ == ' ' ? "" : " ";
  const std::size_t open = rest_.find_first_not_of(blanks);
  if (open == std::string_view::npos || rest_[open] != '"') return std::nullopt;
  std::size_t close = rest_.find('"', open + 1);
  while (close != std::string_view::npos && rest_.substr(close + 1).starts_with('"'))
    close = rest_.find('"', close + 2);
  if (close == std::string_view::npos) return std::nullopt;
  const std::size_t end = std::min(rest_.find_first_not_of(blanks, close + 1), rest_.size());
  if (end < rest_.size() && rest_[end] != separator_ && !ends_line(rest_[end])) return std::nullopt;
  const std::string_view inside = rest_.substr(open + 1, close - open - 1);
  // Most files with tabs quote nothing, so two lone quotes must not swallow what lies between.
  if (separator_ == '\t' && contains(inside, "\t") &&
      (std::ranges::any_of(inside, ends_line) || inside.starts_with('\t')))
    return std::nullopt;
  std::string cell;
  for (std::size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) cell += inside[i];
  lines_read_ += static_cast<std::size_t>(std::ranges::count(inside, '\n'));
  rest_.remove_prefix(end);
  return cell;
}

void TextTable::read_line(Words& cells) {
  cells.clear();
  line_ = ++lines_read_;
  const auto take = [&](std::size_t count) {
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  };
  const auto ends_cell = [&](char c) { return c == separator_ || ends_line(c); };
  for (bool goes_on = true; goes_on;) {
    const std::optional<std::string> quoted = read_quoted();
    const auto length = std::ranges::find_if(rest_, ends_cell) - rest_.begin();
    cells.emplace_back(
        trim(quoted ? std::string_view(*quoted) : take(static_cast<std::size_t>(length))));
    goes_on = !rest_.empty() && !ends_line(take(rest_.starts_with("\r\n") ? 2 : 1).front());
  }
  if (separator_ == ' ') std::erase(cells, "");
}

bool TextTable::next(Words& cells) {
  const bool is_at_top = line_ == 0;
  while (!rest_.empty()) {
    const bool is_comment = rest_.starts_with("# ");
    const bool is_remark = is_comment || (line_ == 0 && rest_.starts_with("sep="));
    if (is_comment) rest_.remove_prefix(2);
    read_line(cells);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (is_comment && is_at_top) top_remark_ = cells;
    if (!is_remark && !cells.empty()) return true;
  }
  return false;
}

}  // namespace ort_runner
