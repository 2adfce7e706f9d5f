#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ort_runner {

// Breaks lines at spaces to fit the terminal's 80 columns. The first line starts with `lead`, and
// the others are indented as far.
std::string wrap(std::string_view lead, std::string_view text);

// A titled group of aligned lines. Everything passes through printable() here, so that no name
// from a model can reach the terminal as an escape code.
class TextBlock {
 public:
  explicit TextBlock(std::string_view title);

  void field(std::string_view label, std::string_view value);

  // A field that is never broken, so that it can be copied.
  void path(std::string_view label, std::string_view value);

  // The first `text_columns` are aligned left and the rest right.
  void table(const std::vector<std::vector<std::string>>& rows, std::size_t text_columns);

  // A table of text with a remark on each row, which goes below the row if it is too long.
  void annotated_table(const std::vector<std::vector<std::string>>& rows,
                       const std::vector<std::string>& remarks);

  const std::string& text() const { return text_; }
  bool is_empty() const { return text_.find('\n') + 1 == text_.size(); }

 private:
  std::string text_;
};

}  // namespace ort_runner
