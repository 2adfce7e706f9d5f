#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

// What a reader is shown, before any format's syntax. All text in it is plain, and each format
// escapes it, so that no name from a model can become markup or an escape code.
namespace ort_runner {

using Row = std::vector<std::string>;

struct Field {
  enum class Style : std::uint8_t {
    kPlain,
    kAlert,
    kVerbatim,  // never broken, so that it can be copied
  };

  std::string label;
  std::string value;
  Style style = Style::kPlain;
};

struct Table {
  std::vector<Row> rows;
  std::size_t text_columns = 1;  // these are aligned left, and the rest right
  std::size_t heading_rows = 1;
  Row remarks;  // one for each row, or none
};

struct Paragraph {
  std::string text;
};

struct Code {
  std::string text;
};

struct ShellCommand {
  Row words;
};

// The one item that is not plain text. Whoever makes it escapes its text. Only the page shows it.
struct Figure {
  std::string caption;
  std::string html;
};

struct Section {
  std::string title;  // may be empty
  std::vector<std::variant<Field, Table, Paragraph, Code, ShellCommand, Figure>> items;

  void field(std::string label, std::string value, Field::Style style = Field::Style::kPlain) {
    items.emplace_back(Field{std::move(label), std::move(value), style});
  }
  void alert(std::string label, std::string value) {
    field(std::move(label), std::move(value), Field::Style::kAlert);
  }
  template <class Item>
  void add(Item item) {
    items.emplace_back(std::move(item));
  }
};

// A section without items is not shown.
using Document = std::vector<Section>;

enum class Medium : std::uint8_t { kTerminal, kMarkdown, kPage };

template <class... Functions>
struct Overloaded : Functions... {  // NOLINT(misc-multiple-inheritance): these are lambdas
  using Functions::operator()...;
};
template <class... Functions>
Overloaded(Functions...) -> Overloaded<Functions...>;

// Within 80 columns, but for verbatim fields and code.
std::string terminal_text(const Document& document, bool with_colour = false);
bool fits_terminal(const Table& table);

std::string markdown_text(const std::string& title, const Document& document);

// One file that needs no other, and runs no script.
std::string html_text(const std::string& title, const Document& document);
std::string html_escaped(std::string_view text);

// For a format that has one heading row: "p50" over "ms" becomes "p50 ms".
Row joined_heading(const Table& table);

std::string command_text(const Row& words);

}  // namespace ort_runner
