#include "render/render.hpp"

#include <filesystem>

#include "render/accuracy/accuracy_sections.hpp"
#include "render/formats/csv_cells.hpp"
#include "render/sections/case_sections.hpp"
#include "render/sections/run_sections.hpp"
#include "render/suite/suite_sections.hpp"
#include "render/units.hpp"
#include "result/json/result_json.hpp"

namespace ort_runner {
namespace {

bool is_among_figures(const Result& result, const Warning& warning) {
  return result.run() != nullptr && is_noted_in_terminal(*result.run(), warning);
}

// All that must be read before any figure.
Section verdict_section(const Result& result, Medium medium, bool is_live) {
  const Outcome& outcome = result.outcome();
  const bool is_terminal = medium == Medium::kTerminal;
  const bool has_stderr = is_terminal && is_live;
  Section section{is_terminal ? "read first" : "verdict"};
  if (!is_terminal) section.add(Paragraph{headline(result)});
  if (const auto& error = outcome.error; error && !has_stderr) {
    section.alert(name_of(outcome.status),
                  fmt::format("{} [phase: {}]", one_line(error->message), error->phase));
  }
  for (const Warning& warning : outcome.warnings) {
    if (warning.code.is("gate_undecided") && !outcome.gates.empty()) continue;
    if (is_terminal && is_among_figures(result, warning)) continue;
    if (!has_stderr || warning.code.voids_times()) section.alert("warning", warning.message);
  }
  return section;
}

// The device, the time and the command, for a reader who was not there.
Section origin_section(const Result& result) {
  const SystemResult& system = result.first_run().system;
  Row device;
  for (const auto& part : {system.device, system.cpu, {system.architecture}, system.os}) {
    if (part) device.push_back(*part);
  }
  return {"measured",
          {Field{"on", list_text(device)}, Field{"at", result.created_at},
           Field{"with", "ort_runner " + system.ort_runner_version},
           ShellCommand{result.command_line}}};
}

Section tags_section(const KeyValues& tags) {
  Section section{"tags"};
  for (const auto& [key, value] : tags) section.field(key, value);
  return section;
}

}  // namespace

bool is_in_live_text(const Result& result, const Warning& warning) {
  return warning.code.voids_times() || is_among_figures(result, warning);
}

std::string render(const Result& result, const RenderOptions& options) {
  if (options.format == Format::kJson) return json_text(result);
  if (options.format == Format::kCsv) return csv_text(result);
  if (is_for_ci(options.format)) return render(std::vector{NamedReport{"", result}}, options);
  const Medium medium = medium_of(options.format);
  const Run* run = result.run();
  Document document = std::visit(
      Overloaded{
          [&](const Run& held) { return run_document(held, medium); },
          [&](const Comparison& held) { return comparison_document(held, result.kind, medium); },
          [&](const Accuracy& held) { return accuracy_document(held, medium); },
          [&](const Suite& held) { return suite_document(held, medium); }},
      result.body);
  document.push_back(tags_section(result.tags));
  const Suite* suite = result.suite();
  document.insert(document.begin(), suite != nullptr ? suite_gates_section(suite->outcome, medium)
                                                     : gates_section(result.outcome()));
  document.insert(document.begin(), verdict_section(result, medium, options.is_live));
  if (medium == Medium::kTerminal) {
    document.insert(document.begin(), {"", {Paragraph{headline(result)}}});
    return terminal_text(document, options.with_colour);
  }
  document.push_back(origin_section(result));
  const std::string title =
      (run != nullptr ? "" : name_of(result.kind) + ": ") +
      (suite != nullptr ? std::filesystem::path(with_slashes(suite->file)).filename().string()
                        : model_name(result.first_run()));
  return document_text(title, document, options);
}

}  // namespace ort_runner
