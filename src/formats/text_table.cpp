#include "formats/text_table.hpp"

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

namespace {

char separator_in(std::string_view text) {
  std::string bare;
  bool is_quoted = false;
  // A heading may be a single word, or have a comma of its own.
  for (const char c : text.substr(0, 4096)) {
    if (c == '"') is_quoted = !is_quoted;
    if (!is_quoted) bare += c;
  }
  for (const char separator : {'\t', ';', ','}) {
    if (contains(bare, {&separator, 1})) return separator;
  }
  const std::size_t first_end = bare.find_first_of("\r\n");
  const std::string_view after =
      trim(std::string_view(bare).substr(std::min(first_end, bare.size())));
  const std::string_view row = after.empty() ? bare : after.substr(0, after.find_first_of("\r\n"));
  // Blanks divide cells where they stand beside a number, and not the words of a name.
  const auto words = split(trim(row), ' ');
  return words.size() > 1 && (leading_number(words.front()) || leading_number(words.back())) ? ' '
                                                                                             : ',';
}

}  // namespace

TextTable::TextTable(std::string_view bytes) : text_(bytes) {
  if (text_.starts_with("\xFF\xFE")) text_ = decoded_ = from_utf16(text_.substr(2));
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  if (text_.find('\0') != std::string_view::npos) throw Malformed("it is not text");
  separator_ = text_.starts_with("sep=") && text_.size() > 4 ? text_[4] : separator_in(text_);
  rewind();
}

void TextTable::rewind() {
  rest_ = text_;
  line_ = 0;
}

void TextTable::read_line(Words& cells) {
  cells.assign(1, "");
  ++line_;
  for (bool is_quoted = false; !rest_.empty();) {
    const char c = std::exchange(rest_, rest_.substr(1)).front();
    if (c == '"' && is_quoted && rest_.starts_with('"')) {
      cells.back() += std::exchange(rest_, rest_.substr(1)).front();
    } else if (c == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (c == '\n' || c == '\r')) {
      if (c == '\r' && rest_.starts_with('\n')) rest_.remove_prefix(1);
      break;
    } else if (!is_quoted && c == separator_) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  if (separator_ == ' ') std::erase(cells, "");
}

bool TextTable::next(Words& cells) {
  while (!rest_.empty()) {
    const bool is_remark = rest_.starts_with("# ") || (line_ == 0 && rest_.starts_with("sep="));
    read_line(cells);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (!is_remark && !cells.empty()) return true;
  }
  return false;
}

}  // namespace ort_runner
