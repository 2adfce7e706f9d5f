#include "render/accuracy/worst_samples.hpp"

#include "render/accuracy/accuracy_sections.hpp"
#include "render/accuracy/worst_views.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kWorstSamplesInBrief = 3;
constexpr std::size_t kWidestSampleText = 240;

// The stretch around its first difference, with those in brackets.
std::string bracketed_text(const MarkedText& marked) {
  constexpr std::size_t kWidestLead = 60;
  std::string text;
  for (const auto& [stretch, differs] : marked) {
    const bool is_lead = text.empty() && marked.size() > 1;
    text += differs ? "[" + stretch + "]"
                    : shortened(printable(stretch), is_lead ? kWidestLead : kWidestSampleText);
  }
  return text.empty() ? "(nothing)" : shortened(printable(text), kWidestSampleText);
}

void add_transcripts(const WorstOfCase& one, std::span<const WorstSample> shown, Section& section) {
  for (const WorstSample& worst : shown) {
    if (worst.reference_answer == worst.answer) continue;
    const auto [reference, own] =
        marked_differences(worst.reference_answer.value_or(""), worst.answer.value_or(""));
    section.field("sample", name_of_worst(worst));
    if (worst.label)
      section.field("  label", shortened(printable(*worst.label), kWidestSampleText));
    section.field("  reference", bracketed_text(reference));
    section.field("  " + one.name, bracketed_text(own));
  }
}

Row worst_sample_row(const WorstOfCase& one, const WorstSample& worst) {
  const bool has_boxes = one.task == TaskKind::kBoxes;
  const bool has_one_answer = worst.answer && one.task != TaskKind::kText;
  Row row{"",
          name_of_worst(worst),
          one.has_several_outputs && !has_boxes ? worst.output : "",
          has_boxes ? kept_boxes_text(worst) : "",
          has_boxes || has_one_answer ? "" : text_or(worst.agreement, percent_text, ""),
          worst.problem ? "broken" : if_any(has_boxes ? std::nullopt : worst.sqnr_db, "{:.1f}"),
          if_any(has_boxes ? std::nullopt : worst.cosine_similarity, "{:.5f}")};
  for (const auto& answer : {worst.label, worst.reference_answer, worst.answer})
    row.push_back(one.task == TaskKind::kText ? "" : answer.value_or(""));
  return row;
}

}  // namespace

Section worst_samples_section(std::span<const WorstOfCase> cases, Medium medium) {
  Table table{{{"", "sample", "output", "boxes", "kept", "SQNR dB", "cosine", "label", "reference",
                "answer"}},
              4};
  Section views;
  for (const WorstOfCase& one : cases) {
    const auto brief = one.samples.first(std::min(kWorstSamplesInBrief, one.samples.size()));
    for (const WorstSample& worst : medium == Medium::kTerminal ? brief : one.samples) {
      table.rows.push_back(worst_sample_row(one, worst));
      if (&worst == &one.samples.front()) table.rows.back().front() = one.name;
    }
    if (medium != Medium::kPage && one.task == TaskKind::kText) add_transcripts(one, brief, views);
    if (auto figure = medium == Medium::kPage ? worst_samples_figure(one) : std::nullopt)
      views.add(std::move(*figure));
  }
  if (table.rows.size() == 1) return {};
  drop_empty_columns(table);
  views.title = "worst samples (counted from 0)";
  views.items.insert(medium == Medium::kPage ? views.items.end() : views.items.begin(),
                     std::move(table));
  return views;
}

Section worst_section(const Accuracy& accuracy, const Row& names, Medium medium) {
  std::vector<WorstOfCase> cases;
  for (std::size_t i = 1; i < accuracy.cases.size(); ++i) {
    const AccuracyCase& one = accuracy.cases[i];
    const bool shows_answers = one.answers.task == TaskKind::kBoxes ||
                               one.answers.task == TaskKind::kMap ||
                               one.answers.task == TaskKind::kText;
    if (accuracy.samples < 2 && (!shows_answers || accuracy.data.is_generated)) continue;
    cases.push_back({names[i], one.worst_samples, one.answers.task, accuracy.data.class_names,
                     one.outputs.size() > 1});
  }
  return worst_samples_section(cases, medium);
}

}  // namespace ort_runner
