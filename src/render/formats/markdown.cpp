#include <fmt/ranges.h>

#include <cctype>

#include "core/text.hpp"
#include "render/document.hpp"

namespace ort_runner {
namespace {

// GitHub's dialect included: tables, strikethrough, mathematics, mentions and bare addresses.
std::string markdown_escaped(std::string_view plain) {
  const std::string text = printable(trim(plain));
  const auto is_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const std::string_view before = std::string_view(text).substr(0, i);
    if (c == '<' || c == '>' || c == '&') {
      escaped += html_escaped({&c, 1});
      continue;
    }
    const bool starts_link = (c == ':' && text.compare(i, 3, "://") == 0) ||
                             (c == '.' && before.ends_with("www")) ||
                             (c == '(' && before.ends_with(']'));
    if (contains("\\`*[]|~$#@", {&c, 1}) || starts_link ||
        (c == '_' && !(is_word(i - 1) && is_word(i + 1)))) {
      escaped += '\\';
    }
    escaped += c;
  }
  return escaped;
}

std::string markdown_table(const Table& table) {
  Row heading = joined_heading(table);
  const std::size_t columns = heading.size();
  const auto line = [&](Row row, std::size_t index) {
    row.resize(columns);
    if (!table.remarks.empty())
      row.push_back(index < table.remarks.size() ? table.remarks[index] : "");
    for (std::string& cell : row) cell = markdown_escaped(cell);
    return fmt::format("| {} |\n", fmt::join(row, " | "));
  };
  std::string text = line(std::move(heading), table.rows.size());
  for (std::size_t i = 0; i < columns; ++i) text += i < table.text_columns ? "|---" : "|--:";
  text += table.remarks.empty() ? "|\n" : "|---|\n";
  for (std::size_t i = table.heading_rows; i < table.rows.size(); ++i)
    text += line(table.rows[i], i);
  return text;
}

// Behind a fence that is longer than any in the text.
std::string fenced(std::string_view text) {
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char c : text) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  return fmt::format("{0}\n{1}\n{0}\n", std::string(longest + 1, '`'), printable_lines(text));
}

}  // namespace

std::string markdown_text(const std::string& title, const Document& document) {
  const Overloaded render{
      [](const Field& field) {
        return fmt::format("- **{}:** {}\n", markdown_escaped(field.label),
                           markdown_escaped(field.value));
      },
      [](const Table& table) { return markdown_table(table); },
      [](const Paragraph& paragraph) { return markdown_escaped(paragraph.text) + '\n'; },
      [](const Code& code) { return fenced(code.text); },
      [](const ShellCommand& command) { return fenced(printable(command_text(command.words))); },
      [](const Figure&) { return std::string(); }};
  std::string text = fmt::format("# {}\n", markdown_escaped(title));
  for (const Section& section : document) {
    if (section.items.empty()) continue;
    if (!section.title.empty()) text += fmt::format("\n## {}\n", markdown_escaped(section.title));
    bool in_list = false;
    for (const auto& item : section.items) {
      const bool is_field = std::holds_alternative<Field>(item);
      if (!std::exchange(in_list, is_field) || !is_field) text += '\n';
      text += std::visit(render, item);
    }
  }
  return text;
}

}  // namespace ort_runner
