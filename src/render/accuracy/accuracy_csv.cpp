#include "render/accuracy/accuracy_sections.hpp"

#include "render/formats/csv_cells.hpp"
#include "render/sections/case_sections.hpp"

namespace ort_runner {

CsvColumns task_columns(const Agreement& answers, const std::optional<std::string>& reason) {
  Row lost;
  for (const LostClass& one : answers.lost_classes) lost.push_back(one.name);
  return {{"task", answers.task ? name_of(*answers.task) : ""},
          {"task_reason", csv_cell(reason)},
          {"agreement", csv_cell(answers.agreement)},
          {"agreement_low", csv_cell(answers.agreement_low)},
          {"agreement_high", csv_cell(answers.agreement_high)},
          {"answers", csv_cell(answers.answers)},
          {"answers_kept", csv_cell(answers.answers_kept)},
          {"answers_added", csv_cell(answers.answers_added)},
          {"lost_classes", csv_cell(joined(lost, "; "))}};
}

std::string accuracy_csv(const Accuracy& accuracy, const std::string& created_at,
                         const std::optional<std::string>& tags) {
  std::string text;
  for (const AccuracyCase& one : accuracy.cases) {
    const Run& run = one.run;
    const LayerFindings& found = one.findings;
    Row codes;
    if (accuracy.data.is_generated) codes.emplace_back("generated_samples");
    for (const Warning& warning : run.outcome.warnings) codes.push_back(warning.code.name());
    for (const OutputAccuracy& figures : one.outputs) {
      // Later releases add only at the end.
      CsvColumns columns{
          {"label", csv_cell(one.label)},
          {"status", csv_cell(name_of(run.outcome.status))},
          {"samples", csv_cell(one.samples)},
          {"batch_size", csv_cell(one.batch_size)},
          {"sample_ms", csv_cell(one.sample_ms)},
          {"ratio", csv_cell(one.ratio)},
          {"memory_bytes", csv_cell(run.memory.model_bytes())},
          {"metric", csv_cell_of(one.score, &TaskScore::metric)},
          {"score", csv_cell_of(one.score, &TaskScore::value)},
          {"drop", csv_cell_of(one.score, &TaskScore::drop)},
          {"drop_low", csv_cell_of(one.score, &TaskScore::drop_low)},
          {"drop_high", csv_cell_of(one.score, &TaskScore::drop_high)},
          {"perplexity", csv_cell_of(one.language, &LanguageFigures::perplexity)},
          {"kl_divergence", csv_cell_of(one.language, &LanguageFigures::kl_divergence)},
          {"output", csv_cell(figures.output.name)},
          {"is_identical", csv_cell(figures.is_identical)},
          {"sqnr_db", csv_cell(figures.sqnr_db)},
          {"max_abs_error", csv_cell(figures.max_abs_error)},
          {"cosine_similarity", csv_cell(figures.cosine_similarity)},
          {"worst_cosine_similarity", csv_cell(figures.worst_cosine_similarity)},
          {"top_1_agreement", csv_cell(figures.top_1_agreement)},
          {"top_5_agreement", csv_cell(figures.top_5_agreement)},
          {"problem", csv_cell(figures.problem)},
          {"not_checked", csv_cell(figures.skipped)},
          {"model", csv_cell(run.model.file.path)},
          {"engine", csv_cell(run.config.asked.runtime.engine)},
          {"provider", csv_cell(run.config.asked.session.provider)},
          {"device", csv_cell(run.system.device)},
          {"cpu", csv_cell(run.system.cpu)},
          {"created_at", csv_cell(created_at)},
          {"warnings", csv_cell(joined(codes, " "))},
          {"error", csv_cell_of(run.outcome.error, &ErrorResult::message)},
          {"gates", csv_cell(gates_text(accuracy.outcome, one.label))},
          {"worst_layer", found.layers.empty() ? "" : csv_cell(found.layers.front().node)},
          {"exclude", csv_cell(joined(found.exclude, " "))},
          {"cure", found.blame && found.blame->cure ? name_of(found.blame->cure->verdict) : ""},
          {"why_no_layers", csv_cell(found.why_no_layers)}};
      if (tags) columns.push_back({"tags", csv_cell(*tags)});
      std::ranges::move(task_columns(one.answers, accuracy.data.task_reason),
                        std::back_inserter(columns));
      columns.insert(columns.end(), {{"worst_part", csv_cell(figures.worst_part)},
                                     {"worst_part_sqnr_db", csv_cell(figures.worst_part_sqnr_db)},
                                     {"left_out", csv_cell(figures.left_out)}});
      add_csv_line(columns, text);
    }
  }
  return text;
}

}  // namespace ort_runner
