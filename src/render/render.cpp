#include "render/render.hpp"

#include "render/sections/compare_sections.hpp"
#include "render/sections/gate_sections.hpp"
#include "render/sections/run_sections.hpp"
#include "render/units.hpp"
#include "result/result_json.hpp"

namespace ort_runner {
namespace {

// All that must be read before any figure.
Section verdict_section(const Result& result, Medium medium) {
  const Run* run = result.run();
  const Outcome& outcome = result.outcome();
  Section section{medium == Medium::kTerminal ? "read first" : "verdict"};
  if (medium != Medium::kTerminal) {
    section.add(Paragraph{run != nullptr ? run_verdict(*run) : result.comparison().conclusion});
  }
  if (const auto& error = outcome.error) {
    section.alert(name_of(outcome.status),
                  fmt::format("{} [phase: {}]", one_line(error->message), error->phase));
  }
  // A report of the first release has only the gates that failed.
  for (const std::string& failure : outcome.gates.empty() ? outcome.gate_failures : Words())
    section.alert("gate", failure);
  const bool has_notes =
      medium == Medium::kTerminal && run != nullptr && run->latency.sample_count > 0;
  for (const auto& [code, message] : outcome.warnings) {
    if (!has_notes || code.place() == Beside::kNothing) section.alert("warning", message);
  }
  return section;
}

// The device, the time and the command, for a reader who was not there.
Section origin_section(const Result& result) {
  const SystemResult& system =
      result.run() != nullptr ? result.run()->system : result.comparison().system;
  Row device;
  for (const auto& part : {system.device, system.cpu, {system.architecture}, system.os}) {
    if (part) device.push_back(*part);
  }
  return {"measured",
          {Field{"on", list_text(device)}, Field{"at", result.created_at},
           Field{"with", "ort_runner " + system.ort_runner_version},
           ShellCommand{result.command_line}}};
}

}  // namespace

std::string render(const Result& result, const RenderOptions& options) {
  if (options.format == Format::kJson) return json_text(result);
  if (options.format == Format::kCsv) return csv_text(result);
  Medium medium = Medium::kTerminal;
  if (options.format == Format::kMarkdown) medium = Medium::kMarkdown;
  if (options.format == Format::kHtml) medium = Medium::kPage;
  const Run* run = result.run();
  Document document = run != nullptr
                          ? run_document(*run, medium)
                          : comparison_document(result.comparison(), result.kind, medium);
  document.insert(medium == Medium::kTerminal ? document.end() : document.begin(),
                  gates_section(result.outcome()));
  if (medium != Medium::kTerminal || !options.is_live) {
    document.insert(document.begin(), verdict_section(result, medium));
  }
  if (medium == Medium::kTerminal) return terminal_text(document, options.with_colour);
  document.push_back(origin_section(result));
  const std::string title =
      (run != nullptr ? "" : name_of(result.kind) + ": ") + model_name(result.first_run());
  return medium == Medium::kPage ? html_text(title, document) : markdown_text(title, document);
}

}  // namespace ort_runner
