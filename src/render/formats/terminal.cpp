#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/text.hpp"
#include "render/document.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kLabelWidth = 12;
constexpr std::size_t kWidestLabel = 26;
constexpr std::size_t kNarrowestColumn = 12;

using Widths = std::vector<std::size_t>;

Widths widths_of(const Table& table) {
  Widths widths;
  for (const Row& row : table.rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(printable(row[i])));
    }
  }
  return widths;
}

std::size_t line_width(const Widths& widths) {
  return std::accumulate(widths.begin(), widths.end(), 2 * widths.size());
}

// Text columns give way, the widest first.
Widths fitted_widths(const Table& table) {
  Widths widths = widths_of(table);
  const auto text = std::span(widths).first(std::min(table.text_columns, widths.size()));
  for (std::size_t& width : text) width = std::min(width, kTerminalColumns);
  while (!text.empty() && line_width(widths) > kTerminalColumns) {
    std::size_t& widest = *std::ranges::max_element(text);
    if (widest <= kNarrowestColumn) break;
    --widest;
  }
  return widths;
}

class Terminal {
 public:
  explicit Terminal(bool with_colour) : with_colour_(with_colour) {}

  std::string render(const Document& document) && {
    for (const Section& section : document) {
      if (section.items.empty()) continue;
      if (!section.title.empty()) text_ += styled("1", wrap("", printable(section.title)));
      label_width_ = kLabelWidth;
      for (const auto& item : section.items) {
        const auto* field = std::get_if<Field>(&item);
        const std::size_t width = field != nullptr ? display_width(printable(field->label)) : 0;
        if (width <= kWidestLabel) label_width_ = std::max(label_width_, width);
      }
      for (const auto& item : section.items) {
        std::visit([this](const auto& held) { add(held); }, item);
      }
      text_ += '\n';
    }
    return std::move(text_);
  }

 private:
  // `lines` ends in a line break.
  std::string styled(std::string_view code, const std::string& lines) const {
    if (!with_colour_) return lines;
    return fmt::format("\x1b[{}m{}\x1b[0m\n", code, lines.substr(0, lines.size() - 1));
  }

  void add(const Field& field) {
    std::string label = printable(field.label);
    if (display_width(label) > label_width_) text_ += wrap("  ", std::exchange(label, ""));
    const std::string lead = fmt::format("  {:<{}} ", label, label_width_);
    const std::string value = printable(field.value);
    const std::string lines =
        field.style == Field::Style::kVerbatim ? lead + value + '\n' : wrap(lead, value);
    text_ += field.style == Field::Style::kAlert ? styled("33", lines) : lines;
  }

  // The names of rows that would read the same once they were shortened.
  static std::set<std::string> confusable_names(const Table& table, const Widths& widths) {
    std::map<std::string, std::set<std::string>> by_short_form;
    for (const auto& row : table.rows) {
      if (!row.empty()) by_short_form[shortened(printable(row[0]), widths[0])].insert(row[0]);
    }
    std::set<std::string> names;
    for (auto& [short_form, own] : by_short_form) {
      if (own.size() > 1) names.merge(own);
    }
    return names;
  }

  void add(const Table& table) {
    const Widths widths = fitted_widths(table);
    const std::set<std::string> confusable = confusable_names(table, widths);
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      const bool is_named_above =
          !table.rows[row].empty() && confusable.contains(table.rows[row][0]);
      if (is_named_above) text_ += wrap("  ", printable(table.rows[row][0]));
      std::string line;
      for (std::size_t i = 0; i < table.rows[row].size(); ++i) {
        const std::string cell =
            i == 0 && is_named_above ? "" : shortened(printable(table.rows[row][i]), widths[i]);
        line += i < table.text_columns ? fmt::format("  {:<{}}", cell, widths[i])
                                       : fmt::format("  {:>{}}", cell, widths[i]);
      }
      const std::string remark = table.remarks.empty() ? "" : printable(table.remarks.at(row));
      const bool is_beside = line_width(widths) + 2 + display_width(remark) <= kTerminalColumns;
      if (is_beside) line += "  " + remark;
      text_ += line.erase(line.find_last_not_of(' ') + 1) + '\n';
      if (!is_beside && !remark.empty()) text_ += wrap("      ", remark);
    }
  }

  void add(const Paragraph& paragraph) { text_ += wrap("", printable(paragraph.text)); }

  void add(const Code& code) {
    text_ += fmt::format("  {}\n", fmt::join(split(printable_lines(code.text), '\n'), "\n  "));
  }

  // Broken where a shell would join it again.
  void add(const ShellCommand& command) {
    std::string line = "   ";
    for (const std::string& plain : command.words) {
      const std::string word = printable(shell_word(plain));
      if (!trim(line).empty() && display_width(line + word) + 3 > kTerminalColumns) {
        text_ += std::exchange(line, "     ") + " \\\n";
      }
      line += " " + word;
    }
    text_ += line + '\n';
  }

  void add(const Figure&) {}

  bool with_colour_;
  std::size_t label_width_ = kLabelWidth;
  std::string text_;
};

}  // namespace

bool fits_terminal(const Table& table) { return line_width(widths_of(table)) <= kTerminalColumns; }

std::string terminal_text(const Document& document, bool with_colour) {
  return Terminal(with_colour).render(document);
}

}  // namespace ort_runner
