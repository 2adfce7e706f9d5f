#include "render/document.hpp"

#include "core/text.hpp"

namespace ort_runner {

Row joined_heading(const Table& table) {
  Row heading;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    heading.resize(std::max(heading.size(), table.rows[i].size()));
    for (std::size_t column = 0; i < table.heading_rows && column < table.rows[i].size();
         ++column) {
      heading[column] = std::string(trim(heading[column] + " " + table.rows[i][column]));
    }
  }
  return heading;
}

std::string command_text(const Row& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + shell_word(word);
  return text;
}

}  // namespace ort_runner
