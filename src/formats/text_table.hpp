#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/text.hpp"

namespace ort_runner {

// Little-endian, and without its byte order mark. Throws Malformed.
std::string from_utf16(std::string_view bytes);

// Text in UTF-8 or UTF-16 as UTF-8 without a byte order mark. Throws Malformed.
std::string plain_text_of(std::string_view bytes);

// Rows of cells, as a spreadsheet, pandas or numpy.savetxt writes them: in UTF-8 or UTF-16, with
// any line ending, and with tabs, semicolons, commas, bars or blanks between cells that may be
// quoted.
class TextTable {
 public:
  // The bytes must outlive it. Throws Malformed.
  explicit TextTable(std::string_view bytes);
  TextTable(const TextTable&) = delete;
  TextTable& operator=(const TextTable&) = delete;
  ~TextTable() = default;

  // Passes over blank lines and comments. False after the last row.
  bool next(Words& cells);
  void rewind();

  // Of the row that came last, counted from 1.
  std::size_t line() const { return line_; }

  // The cells of the last comment above the first row, where numpy.savetxt puts a heading.
  const Words& top_remark() const { return top_remark_; }

 private:
  char find_separator();
  char likelier_separator(char first, char second);
  std::optional<std::string> read_quoted();
  void read_line(Words& cells);

  std::string decoded_;
  std::string_view text_;
  std::string_view rest_;
  Words top_remark_;
  char separator_ = ' ';
  std::size_t line_ = 0;
  std::size_t lines_read_ = 0;  // a quoted cell may have several
};

}  // namespace ort_runner
