#pragma once

#include "render/document.hpp"
#include "result/figures.hpp"
#include "result/result.hpp"

namespace ort_runner {

struct RenderOptions {
  Format format = Format::kHuman;
  bool with_colour = false;
  // In a live run, the human format leaves the error, the gates and some warnings to stderr.
  bool is_live = false;
};

inline bool is_for_ci(Format format) { return format >= Format::kJunit; }

inline Medium medium_of(Format format) {
  if (format == Format::kHtml) return Medium::kPage;
  return format == Format::kMarkdown ? Medium::kMarkdown : Medium::kTerminal;
}

// A terminal shows no title.
inline std::string document_text(const std::string& title, const Document& document,
                                 const RenderOptions& options) {
  if (options.format == Format::kHtml) return html_text(title, document);
  return options.format == Format::kMarkdown ? markdown_text(title, document)
                                             : terminal_text(document, options.with_colour);
}

// Throws std::bad_optional_access or std::out_of_range if an edited report contradicts itself.
std::string render(const Result& result, const RenderOptions& options = {});

// A saved report among several.
struct NamedReport {
  std::string name;
  Result result;
};

// As one table. The format is any but JSON.
std::string render(std::vector<NamedReport> reports, const RenderOptions& options);

// Whether the human format of a live run shows it.
bool is_in_live_text(const Result& result, const Warning& warning);

// A row for each run or case, and one for each shape of a cycle.
std::string csv_text(const Result& result);

// The same rows for each, after its name, and with its change and its accuracy. Without `tags`,
// there is no column for them.
std::string csv_text(const Benchmarks& benchmarks, const KeyValues* tags);

// The answer in one sentence, which starts with the sizes that it holds for.
std::string headline(const Result& result);

// For --info and --list-io.
std::string info_text(const Info& info);
std::string signature_text(const Signature& signature);

}  // namespace ort_runner
