#include "render/render.hpp"

#include <fmt/ranges.h>

#include <filesystem>

#include "render/sections/compare_sections.hpp"
#include "render/sections/run_sections.hpp"
#include "render/units.hpp"
#include "result/json_text.hpp"

namespace ort_runner {
namespace {

// All that must be read before any figure.
Section verdict_section(const Json& report, Medium medium) {
  const bool is_run = report.at("kind") == "run";
  Section section{medium == Medium::kTerminal ? "read first" : "verdict"};
  if (medium != Medium::kTerminal) {
    section.add(Paragraph{is_run ? run_verdict(report) : string_at(report, "conclusion")});
  }
  if (const Json& error = report.at("error"); !error.is_null()) {
    section.alert(report.at("status"),
                  fmt::format("{} [phase: {}]", one_line(string_at(error, "message")),
                              string_at(error, "phase")));
  }
  for (const Json& failure : list_at(report, "gate_failures")) section.alert("gate", failure);
  const bool has_figures = is_run && report.at("latency").at("sample_count") > 0;
  for (const Json& warning : list_at(report, "warnings")) {
    if (medium != Medium::kTerminal || !has_figures ||
        !is_shown_beside_figures(string_at(warning, "code"))) {
      section.alert("warning", warning.at("message"));
    }
  }
  return section;
}

std::string title_of(const Json& report) {
  const bool is_run = report.at("kind") == "run";
  const Json& run = is_run ? report : report.at("cases").at(0);
  const std::string model = std::filesystem::path(string_at(run.at("model"), "path")).filename();
  return is_run ? model : fmt::format("{}: {}", string_at(report, "kind"), model);
}

}  // namespace

std::string render(const Json& report, const RenderOptions& options) {
  if (options.format == Format::kJson) return json_text(report);
  if (options.format == Format::kCsv) return csv_text(report);
  Medium medium = Medium::kTerminal;
  if (options.format == Format::kMarkdown) medium = Medium::kMarkdown;
  if (options.format == Format::kHtml) medium = Medium::kPage;
  Document document = report.at("kind") == "run" ? run_document(report, medium)
                                                 : comparison_document(report, medium);
  if (medium != Medium::kTerminal || !options.is_live) {
    document.insert(document.begin(), verdict_section(report, medium));
  }
  if (medium == Medium::kTerminal) return terminal_text(document, options.with_colour);
  document.push_back(origin_section(report));
  return medium == Medium::kPage ? html_text(title_of(report), document)
                                 : markdown_text(title_of(report), document);
}

}  // namespace ort_runner
