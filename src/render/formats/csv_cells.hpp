#pragma once

#include "render/document.hpp"
#include "render/units.hpp"
#include "result/json/result_json.hpp"

namespace ort_runner {

inline std::string csv_quoted(std::string_view text) {
  std::string cell = "\"";
  // A spreadsheet takes text after these for a formula. One that splits at semicolons sees no
  // quotes.
  bool may_start_formula = true;
  for (const char c : printable(text)) {
    if (may_start_formula && contains("=+-@", {&c, 1})) cell += '\'';
    may_start_formula = c == ';' || (may_start_formula && (c == ' ' || c == '"'));
    cell.append(c == '"' ? 2 : 1, c);
  }
  return cell + '"';
}

template <class T>
std::string csv_cell(const T& value) {
  if constexpr (kIsA<T, std::optional> || kIsA<T, Reading>) {
    return value ? csv_cell(*value) : "";
  } else if constexpr (std::is_same_v<T, std::string>) {
    return csv_quoted(value);
  } else if constexpr (std::is_integral_v<T>) {
    return fmt::format("{}", value);
  } else {
    return number_text(value);
  }
}

// A member of something that may be missing.
std::string csv_cell_of(const auto& owner, auto member) {
  return owner ? csv_cell((*owner).*member) : "";
}

// Each with its heading and its cell.
using CsvColumns = std::vector<std::pair<std::string, std::string>>;

// Before the first line, it adds the headings.
inline void add_csv_line(const CsvColumns& columns, std::string& text) {
  Row headings;
  Row cells;
  for (const auto& [heading, cell] : columns) {
    headings.push_back(heading);
    cells.push_back(cell);
  }
  if (text.empty()) text = joined(headings, ",") + '\n';
  text += joined(cells, ",") + '\n';
}

}  // namespace ort_runner
