#include "report/text_block.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kColumns = 80;

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0) != 0x80; });
}

std::string label_column(std::string_view label) {
  return fmt::format("  {:<12} ", printable(label));
}

}  // namespace

std::string wrap(std::string_view lead, std::string_view text) {
  const std::size_t indent = width_of(lead);
  std::string result(lead);
  std::size_t column = indent;
  for (const std::string_view word : split(text, ' ')) {
    if (column > indent && column + 1 + width_of(word) > kColumns) {
      result.append("\n").append(indent, ' ');
      column = indent;
    } else if (column > indent) {
      result += ' ';
      ++column;
    }
    result += word;
    column += width_of(word);
  }
  return result + '\n';
}

TextBlock::TextBlock(std::string_view title) : text_(printable(title) + '\n') {}

void TextBlock::field(std::string_view label, std::string_view value) {
  text_ += wrap(label_column(label), printable(value));
}

void TextBlock::path(std::string_view label, std::string_view value) {
  text_ += label_column(label) + printable(value) + '\n';
}

void TextBlock::annotated_table(const std::vector<std::vector<std::string>>& rows,
                                const std::vector<std::string>& remarks) {
  TextBlock plain("");
  plain.table(rows, rows.empty() ? 0 : rows.front().size());
  const auto lines = split(plain.text_, '\n');
  std::size_t width = 0;
  for (const std::string_view line : lines) width = std::max(width, width_of(line));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string remark = printable(remarks.at(i));
    text_ += lines.at(i + 1);
    if (width + 2 + width_of(remark) <= kColumns) {
      text_ += std::string(width + 2 - width_of(lines[i + 1]), ' ') + remark + '\n';
    } else {
      text_ += '\n' + wrap("      ", remark);
    }
  }
}

void TextBlock::table(const std::vector<std::vector<std::string>>& rows, std::size_t text_columns) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], width_of(printable(row[i])));
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string padding(widths[i] - width_of(cell), ' ');
      line += "  " + (i < text_columns ? cell + padding : padding + cell);
    }
    text_ += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
}

}  // namespace ort_runner
