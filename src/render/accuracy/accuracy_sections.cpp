#include "render/accuracy/accuracy_sections.hpp"

#include <filesystem>

#include "analysis/accuracy/accuracy_result.hpp"
#include "render/accuracy/worst_samples.hpp"
#include "render/sections/run_sections.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kOutputsInTerminal = 6;

std::string cosine_cell(const std::optional<double>& cosine) { return if_any(cosine, "{:.5f}"); }

Section output_figures_section(const Accuracy& accuracy, const Row& names, Medium medium) {
  Table table{{{"", "", "SQNR", "largest", "cosine", "", "agreement", ""},
               {"", "output", "dB", "error", "mean", "worst", "top-1", "top-5"}},
              2,
              2,
              {"", ""}};
  if (medium != Medium::kTerminal)
    table.rows[0] = {"", "", "SQNR", "largest", "cosine", "cosine", "agreement", "agreement"};
  Section section{"outputs against the reference's"};
  Row notes;
  for (std::size_t i = 1; i < accuracy.cases.size(); ++i) {
    const AccuracyCase& one = accuracy.cases[i];
    if (one.samples == 0) continue;
    std::vector<OutputAccuracy> outputs = one.outputs;
    if (medium == Medium::kTerminal && outputs.size() > kOutputsInTerminal) {
      std::ranges::stable_sort(outputs, {}, [](const OutputAccuracy& figures) {
        return std::tuple(!figures.problem, figures.is_identical != false, figures.least_sqnr_db());
      });
      notes.push_back(fmt::format("{} has {} more, which are closer", names[i],
                                  outputs.size() - kOutputsInTerminal));
      outputs.resize(kOutputsInTerminal);
    }
    for (const OutputAccuracy& figures : outputs) {
      table.rows.push_back({&figures == &outputs.front() ? names[i] : "", figures.output.name,
                            sqnr_cell(figures), if_any(figures.max_abs_error, "{:.3g}"),
                            cosine_cell(figures.cosine_similarity),
                            cosine_cell(figures.worst_cosine_similarity),
                            text_or(figures.top_1_agreement, share_text, ""),
                            text_or(figures.top_5_agreement, share_text, "")});
      Row remarks{if_any(figures.paired_with, "for {}"),
                  figures.problem.value_or(""),
                  figures.rows_vary == true && figures.is_read == true && !figures.sqnr_db &&
                          figures.is_identical == false
                      ? "it has a row for each detection, so only the boxes are compared"
                      : "",
                  if_any(figures.skipped, "not checked: the reference {}"),
                  figures.worst_part ? fmt::format("in {}; as a whole {} dB", *figures.worst_part,
                                                   if_any(figures.sqnr_db, "{:.1f}"))
                                     : "",
                  figures.left_out > 0U ? count_text(*figures.left_out, "masked value") +
                                              " left out, the same on both sides"
                                        : ""};
      std::erase(remarks, "");
      table.remarks.push_back(joined(remarks, "; "));
    }
  }
  if (table.rows.size() == table.heading_rows) return {};
  drop_empty_columns(table);
  section.add(std::move(table));
  for (std::string& note : notes) section.field("", std::move(note));
  return section;
}

Section data_section(const Accuracy& accuracy) {
  const AccuracyData& data = accuracy.data;
  const AccuracyCase& reference = accuracy.cases.front();
  Section section{"data"};
  section.field("samples", fmt::format("{}, {}", accuracy.samples,
                                       data.paths.empty() ? "with no --data"
                                                          : "from " + list_text(data.paths)));
  for (Field& field : preparation_fields(reference.run)) section.add(std::move(field));
  if (data.recordings) {
    section.field("stream",
                  (data.recordings == 1U
                       ? "the samples are the chunks of one recording, in order"
                       : fmt::format("each of the {} files is a recording", *data.recordings)) +
                      "; the state starts fresh, and is carried from chunk to chunk");
  }
  if (!data.states_left_out.empty()) {
    section.field("states", "judged only by their effect on the other outputs: " +
                                list_text(data.states_left_out));
  }
  for (const InputResult& input : first_of(reference.run.inputs, kOutputsInTerminal))
    section.field(input.name,
                  fmt::format("{} {}: {}", input.dtype, shape_text(input.shape), input.reason));
  if (data.labels) section.field("labels", *data.labels);
  if (const auto& task = reference.answers.task; task && data.task_reason) {
    section.field(
        "task",
        fmt::format("{}{}, since {}", name_of(*task),
                    reference.outputs.size() > 1 ? if_any(data.scored_output, " in '{}'") : "",
                    *data.task_reason));
  } else if (reference.samples > 0) {
    section.field("task", "none is known, so each output is judged by itself; --task names one");
  }
  if (!data.unused_arrays.empty()) {
    section.field(
        "not used",
        list_text(data.unused_arrays) +
            (data.labels || reference.language ? "" : "; --labels NAME scores against one"));
  }
  return section;
}

Section settings_section(const Accuracy& accuracy) {
  Section section{"settings that differ"};
  for (const auto& [setting, values] : accuracy.differences) {
    Row texts;
    for (const SettingValue& value : values) texts.push_back(value.text());
    if (setting != "model") section.field(setting, joined(texts, " | "));
  }
  return section;
}

}  // namespace

Document accuracy_document(const Accuracy& accuracy, Medium medium) {
  Row names;
  Document document{cost_section(accuracy, medium, names)};
  for (const AccuracyCase& one : accuracy.cases)
    add_layer_sections(one.label, one.findings, medium, document);
  document.push_back(output_figures_section(accuracy, names, medium));
  document.push_back(worst_section(accuracy, names, medium));
  document.push_back(data_section(accuracy));
  document.push_back(settings_section(accuracy));
  return document;
}

}  // namespace ort_runner
