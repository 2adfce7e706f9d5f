#include <fmt/ranges.h>

#include "core/text.hpp"
#include "render/document.hpp"

namespace ort_runner {

extern const char* const kPageStyle;

namespace {

// The policy forbids every request and every script, whatever the page might come to hold.
constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<h1>{0}</h1>
<main>
{2}</main>
</body>
</html>
)";

constexpr std::size_t kMostColumnsOnAPhone = 3;

std::string html_table(const Table& table) {
  const Row heading = table.heading_rows > 0 ? joined_heading(table) : Row();
  // On a phone these would be cut off mid-number, so each cell carries its heading and they wrap.
  const bool stacks = heading.size() > kMostColumnsOnAPhone;
  const auto line = [&](const Row& row, std::string_view tag, std::string_view remark) {
    std::string cells;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const bool has_remark = i == 0 && !remark.empty();
      std::string attributes = i < table.text_columns ? "" : " class=n";
      if (stacks && tag == "td" && i < heading.size()) {
        attributes += fmt::format(R"( data-heading="{}")", html_escaped(trim(heading[i])));
      }
      cells += fmt::format("<{0}{1}>{2}{3}</{0}>", tag, attributes, html_escaped(trim(row[i])),
                           has_remark ? "<small>" + html_escaped(remark) + "</small>" : "");
    }
    return fmt::format("<tr>{}</tr>\n", cells);
  };
  std::string rows = heading.empty() ? "" : line(heading, "th", "");
  for (std::size_t i = table.heading_rows; i < table.rows.size(); ++i) {
    rows += line(table.rows[i], "td", table.remarks.empty() ? "" : table.remarks.at(i));
  }
  return fmt::format("<div class=wide><table{}>\n{}</table></div>\n", stacks ? " class=stacks" : "",
                     rows);
}

std::string preformatted(std::string_view text) {
  Row lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(html_escaped(line));
  return fmt::format("<pre>{}</pre>\n", fmt::join(lines, "\n"));
}

}  // namespace

std::string html_escaped(std::string_view text) {
  // A page has to stay small, whatever a model's author has put into a name.
  constexpr std::size_t kLongest = 2000;
  std::string escaped;
  for (const char c : shortened(printable(text), kLongest)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string html_text(const std::string& title, const Document& document) {
  const Overloaded render{
      [](const Field& field) {
        return fmt::format("<dl{}><dt>{}</dt><dd>{}</dd></dl>\n",
                           field.style == Field::Style::kAlert ? " class=alert" : "",
                           html_escaped(field.label), html_escaped(field.value));
      },
      [](const Table& table) { return html_table(table); },
      [](const Paragraph& lead) { return fmt::format("<p>{}</p>\n", html_escaped(lead.text)); },
      [](const Code& code) { return preformatted(code.text); },
      [](const ShellCommand& command) {
        return preformatted(printable(command_text(command.words)));
      },
      [](const Figure& figure) {
        return fmt::format("<figure><figcaption>{}</figcaption>\n{}</figure>\n",
                           html_escaped(figure.caption), figure.html);
      }};
  std::string body;
  for (const Section& section : document) {
    if (section.items.empty()) continue;
    body += "<section>\n";
    if (!section.title.empty()) body += fmt::format("<h2>{}</h2>\n", html_escaped(section.title));
    for (const auto& item : section.items) body += std::visit(render, item);
    body += "</section>\n";
  }
  return fmt::format(kPage, html_escaped(title), kPageStyle, body);
}

}  // namespace ort_runner
